"""The words that the notation knows: letters and functions, under each of their spellings."""

import re

import sympy

_SMALL = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon"
_LETTERS = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", f"{_SMALL} phi chi psi omega".split()))

LETTER_NAMES = (
    _LETTERS
    | {letter.upper(): name.capitalize() for letter, name in _LETTERS.items()}
    | {"ϑ": "vartheta", "ϱ": "varrho", "ς": "varsigma", "ϖ": "varpi", "ℓ": "ell", "ħ": "hbar", "ℏ": "hbar"}
)
SPELLED_LETTERS = frozenset({*LETTER_NAMES.values(), "varphi", "varepsilon", "varkappa", "lamda"})
ANGLES = frozenset({"alpha", "beta", "theta", "vartheta", "phi", "varphi", "psi"})

_CIRCULAR = ["sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "sech", "csch"]
_INVERSE = [f"a{name}" for name in _CIRCULAR]
_ELEMENTARY = [*_CIRCULAR, *_INVERSE, "exp", "log", "sqrt", "cbrt", "Abs", "sign", "erf", "erfc", "erfi"]
_SPECIAL = {
    (1,): "Ei Si Ci Shi Chi li LambertW airyai airybi airyaiprime airybiprime fresnels fresnelc elliptic_k floor",
    (2,): "atan2 besselj bessely besseli besselk elliptic_f polylog expint lowergamma uppergamma real_root Max Min",
    (1, 2): "elliptic_e Heaviside",
}

ARITIES: dict[str, tuple[int, ...]] = dict.fromkeys([*_ELEMENTARY, "log2", "log10"], (1,)) | {
    name: counts for counts, names in _SPECIAL.items() for name in names.split()
}

# These may go without brackets, as in `sin x`, so they cannot name a constant unless it is declared.
OPERATORS = (
    {spelling: name for name in _ELEMENTARY for spelling in (name, name.lower(), name.capitalize())}
    | {form: f"a{f}" for f in _CIRCULAR for form in (f"arc{f}", f"Arc{f.capitalize()}")}
    | {f"ar{f}": f"a{f}" for f in _CIRCULAR if f.endswith("h")}
    | {
        "ln": "log",
        "CubeRoot": "cbrt",
        "fabs": "Abs",
        "sgn": "sign",
        "signum": "sign",
        "cosec": "csc",
        "arctg": "atan",
        "tg": "tan",
        "ctg": "cot",
    }
    | {form: f"log{base}" for base in (2, 10) for form in (f"log{base}", f"log_{base}", f"Log{base}")}
)
FUNCTIONS = (
    {name: name for name in ARITIES}
    | OPERATORS
    | {f"Bessel{kind}": f"bessel{kind.lower()}" for kind in "JYIK"}
    | {"AiryAi": "airyai", "AiryBi": "airybi", "ProductLog": "LambertW", "arctan2": "atan2"}
    | {"max": "Max", "min": "Min", "heaviside": "Heaviside", "HeavisideTheta": "Heaviside"}
    | dict.fromkeys(["Surd", "surd", "nthroot"], "real_root")
)
SYMPY_FUNCTIONS = {name: getattr(sympy, name) for name in ARITIES if hasattr(sympy, name)}

POWERS = frozenset({"pow", "power", "Power"})
DERIVATIVES = frozenset({"diff", "Diff", "Derivative"})
BINDERS = frozenset({"Integral", "Subs"})
NOT_FINITE = frozenset({"oo", "zoo", "nan", "NaN", "inf", "Inf", "infinity", "Infinity"})
RESERVED = frozenset({*OPERATORS, *DERIVATIVES, *BINDERS, *NOT_FINITE, "pi"})

# Words that only part two statements, and words that can only be prose.
LINKS = ("and", "where", "with", "for", "given", "when", "let", "such that", "subject to", "s.t.")
_SHORT_WORDS = "is are be being if of in on at to as by or an the this that these some all any each not here which such"
_STEPS = "so thus hence then"
_TERMS = "subject constant constants positive real denotes parameter parameters function equation equations solve find"
PROSE = frozenset(f"{_SHORT_WORDS} {_STEPS} {_TERMS}".split())
SOLVERS = frozenset({"DSolve", "DSolveValue", "NDSolve", "NDSolveValue", "dsolve", "ode2"})

UNIT_LETTERS = "msgNJWVAFH"
UNIT_WORDS = "kg cm mm km nm um ms Hz kHz deg degree degrees rad rpm Nm kN Pa kPa MPa GPa ohm Ohm mH uF lb ft".split()  # noqa: SIM905
FIELD_EQUATION = "a field equation like this needs its variables in `independent` (--independent t,x)"
SUBSCRIPTED_DERIVATIVE = f"this subscript is not read as a derivative; write primes or dots. Or {FIELD_EQUATION}"

_INDEXED = re.compile(r"([A-Za-z]+)\d*(?:_\w*)?")


def is_letter(name: str) -> bool:
    """One Latin or Greek letter, with or without an index: `k`, `omega_0`, `V1`."""
    match = _INDEXED.fullmatch(name)
    return match is not None and (len(match[1]) == 1 or match[1] in SPELLED_LETTERS)


def split_index(name: str) -> tuple[str, str]:
    """`x1` and `x_1` as ("x", "1")."""
    stem = name.partition("_")[0].rstrip("0123456789")
    return stem, name.removeprefix(stem).removeprefix("_")
