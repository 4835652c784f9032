"""The packages, constants and functions of numbers that a program may name."""

from collections.abc import Callable
from functools import partial

from helmholtz.reading.notation.vocabulary import FUNCTIONS, OPERATORS
from helmholtz.reading.programs.syntax import MATLAB, Fault, Language
from helmholtz.reading.programs.terms import PI, Term, Unread, function, of, typed

PACKAGES = {"numpy", "math", "scipy", "jax", "sympy", "torch", "autograd", "mpmath", "pylab", "numba", "matplotlib"}
PACKAGES |= {"functools", "collections", "types", "dataclasses", "typing", "random", "cmath", "seaborn", "copy"}
USUAL_NAMES = {"np": "numpy", "jnp": "jax.numpy", "plt": "matplotlib.pyplot", "integrate": "scipy.integrate"}
USUAL_NAMES |= {name: name for name in ("numpy", "math", "scipy", "Modelica", "Base", "LinearAlgebra", "MathConstants")}
_NO_NUMBERS = {"rand", "randn", "random", "Inf", "inf", "NaN", "nan", "eps", "im", "nargin", "true", "false", "tic"}
_DEGREE, _EULER = PI / 180, function("exp", 1)

CONVERSIONS = "float", "float64", "Float64", "double", "real", "noEvent"
SCALAR: dict[str, Callable[..., Term]] = {
    **{name: partial(function, known) for name, known in OPERATORS.items() if name.islower()},
    **{name: partial(function, FUNCTIONS[name]) for name in ("atan2", "arctan2", "nthroot", "besselj", "bessely")},
    **{f"{f}d": partial(lambda f, x: function(f, x * _DEGREE), f) for f in ("sin", "cos", "tan")},
    **{f"{f}pi": partial(lambda f, x: function(f, x * PI), f) for f in ("sin", "cos")},
    **dict.fromkeys(["deg2rad", "radians", "from_deg"], lambda x: x * _DEGREE),
    **dict.fromkeys(["rad2deg", "degrees", "to_deg"], lambda x: x / _DEGREE),
    **dict.fromkeys(["pow", "power", "float_power"], lambda x, n: x**n),
    **dict.fromkeys(["square", "abs2"], lambda x: x**2),
    **dict.fromkeys(CONVERSIONS, lambda x: typed(x, float)),
    "absolute": partial(function, "Abs"),
    "hypot": lambda *sides: function("sqrt", sum(x**2 for x in sides)),
    "expm1": lambda x: function("exp", x) - 1,
    "log1p": lambda x: function("log", 1 + x),
    "multiply": lambda a, b: a * b,
    "divide": lambda a, b: a / b,
}


def constant(name: str, language: Language, is_qualified: bool) -> Term | None:
    """A bare e is Euler's number only in Octave, which shares MATLAB's files."""
    if name in ("pi", "π"):
        return PI
    if name == "ℯ" or (name == "e" and (is_qualified or language is MATLAB)):
        return _EULER
    if name in _NO_NUMBERS or (language is MATLAB and name in "ij"):
        return Unread(Fault(f"{name} is no fixed, real and finite number"))
    return {"g_n": of(9.80665), "tau": 2 * PI}.get(name) if is_qualified else None
