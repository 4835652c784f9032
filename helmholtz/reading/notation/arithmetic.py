"""SymPy's constructors, guarded. SymPy computes as it builds, so each size is checked before it can cost anything."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from random import Random

from sympy import (
    Abs,
    Add,
    Derivative,
    Expr,
    Float,
    Function,
    Integral,
    Mul,
    Pow,
    Rational,
    S,
    Subs,
    Symbol,
    Tuple,
    exp,
    log,
    sign,
)
from sympy.core.evalf import pure_complex
from sympy.core.function import AppliedUndef, UndefinedFunction
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.printing.precedence import PRECEDENCE, PRECEDENCE_FUNCTIONS, PRECEDENCE_VALUES

from helmholtz.algebra.odd_roots import as_odd_power, odd_power
from helmholtz.reading import limits
from helmholtz.reading.notation.tree import Node, Token
from helmholtz.reading.notation.vocabulary import ARITIES, OPERATORS, SYMPY_FUNCTIONS

_BITS = math.ceil(limits.DIGITS * math.log2(10))
_WORKING_BITS = 30 * _BITS  # before common factors cancel
_TOO_LARGE = f"a number is too large: the limit is {limits.DIGITS} digits"
_TOO_HIGH = f"an exponent is too large: the limit is {limits.EXPONENT}, also for a power of powers"
_TOO_DEEP = f"functions and roots are nested more deeply than the limit of {limits.FUNCTION_NESTING}"
OVERSIZED = f"written out, this passes the limit of {limits.NODES} operations"
_NOT_REAL = "this is not a real number"
_HYPERBOLIC = {"sinh", "cosh", "sech", "csch", "tanh", "coth"}
_INDICES = {"sqrt": S(2), "cbrt": S(3)}
_LOGARITHMS = {"log2": 2, "log10": 10}
# Left to itself SymPy takes symbols for complex in the first two, and turns the others into new functions.
_UNEVALUATED = ("Abs", "sign", "floor", "polylog", "expint", "lowergamma", "uppergamma", "airy", "elliptic")
_INDEXED = ("bessel", "expint", "uppergamma", "polylog")
_QUICK_SPLIT = 20


def number(token: Token) -> Rational:
    """The exact value of a typed number: 0.1 is 1/10."""
    digits, _, exponent = token.text.lower().partition("e")
    if len(exponent) > 6 or len(digits) + abs(int(exponent or 0)) > limits.DIGITS:
        raise token.error(_TOO_LARGE)
    return Rational(int(digits)) if token.text.isdigit() else Rational(*Fraction(token.text).as_integer_ratio())


def check_exponent(exponent: Node) -> None:
    """A typed exponent is refused at once, before a long text is evaluated up to it."""
    if (_typed_size(exponent) or 0) > limits.EXPONENT:
        raise limits.PastLimit(*exponent.error(_TOO_HIGH).args)


def _typed_size(node: Node) -> float | None:
    """The value of a typed number or tower of numbers, or None. Every exponent inside has passed `check_exponent`."""
    node = node.ungrouped()
    if node.kind == "number":
        return float(node.value) if node.value >= 0 else None
    if node.kind != "power" or (base := _typed_size(node.args[0])) is None:
        return None
    try:
        return None if (exponent := _typed_size(node.args[1])) is None else base**exponent
    except OverflowError:
        return math.inf


def total(terms: Sequence[Expr], place: Node) -> Expr:
    denominators = {c.q for term in terms for part in Add.make_args(term) if (c := _coefficient(part)).q > 1}
    if sum(q.bit_length() for q in denominators) > _WORKING_BITS:
        raise place.error(_TOO_LARGE)
    return checked(Add(*terms), place)


def product(factors: Sequence[Expr], place: Node) -> Expr:
    if sum(map(_bits, factors)) > _WORKING_BITS:
        raise place.error(_TOO_LARGE)
    return checked(Mul(*factors), place)


def power(base: Expr, exponent: Expr, place: Node) -> Expr:
    if base is S.Zero and not (exponent.is_Rational and exponent > 0):
        raise place.error("division by zero" if exponent.is_negative else "zero to this power is undefined")
    if not exponent.is_Integer:
        check_size([base, exponent], place)
    if exponent is not S.NegativeOne:
        height = _height(exponent)
        if height * _tower(base) > limits.EXPONENT or (exponent.is_Rational and exponent.q > limits.EXPONENT**2):
            raise place.error(_TOO_HIGH)
        if height * _bits(base) > _WORKING_BITS:
            raise place.error(_TOO_LARGE)
        if not exponent.is_Integer and _bits(base) > limits.ROOT_DIGITS * math.log2(10):  # SymPy would factor it
            raise place.error(f"a number under a root is too large: the limit is {limits.ROOT_DIGITS} digits")
    if exponent.is_Rational and exponent.q % 2 and exponent.q > 1 and base.is_number and base.is_extended_negative:
        raise place.error(f"{_NOT_REAL}; the real root of a negative x is real_root(x, {exponent.q})")
    if exponent.is_Integer and _has_sign(base) and (signed := as_odd_power(base)) and signed[1] > 0:  # as in cbrt(x)^2
        z, p = signed[0], signed[1] * exponent
        return checked(odd_power(z, p) if exponent % 2 else Abs(z, evaluate=False) ** p, place)
    if base.is_Add and exponent.is_Rational and exponent not in (0, 1) and not base.is_number:
        if not exponent.is_Integer:
            _check_depth([base], place)
        return checked(Pow(base, exponent, evaluate=False), place)  # SymPy would ask much about it, and change nothing
    if exponent.is_Integer and not base.is_number:
        return checked(Pow(base, exponent), place)
    if not exponent.is_Integer:
        _check_depth([base, exponent], place)
        if base.is_Pow and base.base.is_Function:  # SymPy would seek the function's phase, slowly and in vain
            if max(map(_split, base.base.args)) > limits.PHASE_TERMS:
                raise place.error("a function's argument is past the limit of size for a root of its power; use abs")
            return _real(checked(Pow(base, exponent, evaluate=False), place), place)
    return _real(checked(Pow(base, exponent), place), place)


def _has_sign(product: Expr) -> bool:
    return any(isinstance(f.base if f.is_Pow else f, sign | Abs) for f in Mul.make_args(product)) and product.has(sign)


def root(radicand: Expr, index: Expr, place: Node) -> Expr:
    """Of an odd index, the real root of either sign. Any other is the power, which needs a positive radicand."""
    exponent = power(index, S.NegativeOne, place)
    if not (index.is_Integer and index.is_odd) or radicand is S.Zero:
        return power(radicand, exponent, place)
    for factor in radicand.as_coeff_Mul():  # the limits on a power hold for its size
        power(abs(factor) if factor.is_Rational else Abs(factor, evaluate=False), exponent, place)
    return checked(odd_power(radicand, exponent), place)


def function(name: str, arguments: Sequence[Expr], place: Node) -> Expr:
    if len(arguments) not in ARITIES[name]:
        counts = " or ".join(map(str, ARITIES[name]))
        hint = "; the decimal mark is a point, not a comma" if len(arguments) > ARITIES[name][-1] else ""
        noun = "argument" if counts == "1" else "arguments"
        raise place.error(f"{name} takes {counts} {noun}, not {len(arguments)}{hint}")
    check_size(arguments, place)
    if name in _INDICES or name == "real_root":
        return root(arguments[0], _INDICES.get(name, arguments[-1]), place)
    if name in _LOGARITHMS:
        return function("log", arguments, place) / log(_LOGARITHMS[name])
    if name == "Heaviside":
        if arguments[1:] and arguments[1] != S.Half:
            raise place.error("Heaviside is 1/2 at zero here; leave out its second argument")
        return (1 + function("sign", arguments[:1], place)) / 2
    if name in ("Max", "Min"):
        return _extreme(1 if name == "Max" else -1, arguments[0], arguments[1], place)
    _check_depth(arguments, place)
    if any(z.is_number and not z.is_Rational and _height(z) == math.inf for z in arguments):
        raise place.error(f"the argument of {name} is too large")
    special = name.startswith(("bessel", "airy", "erf", "fresnel", "ell")) or name[0].isupper() or len(arguments) > 1
    if (name in {"exp", *_HYPERBOLIC} or (special and name != "Abs")) and max(
        map(_height, arguments)
    ) > limits.EXPONENT:
        raise place.error(f"the argument of {name} is too large: the limit is {limits.EXPONENT}")
    if name.startswith(_INDEXED) and arguments[1].is_number and _height(arguments[0]) > limits.INDEX:
        raise place.error(f"the index of {name} at a number is too large: the limit is {limits.INDEX}")
    if name == "exp" and sum(_height(term) * _bits(term) for term in Add.make_args(arguments[0])) > _WORKING_BITS:
        raise place.error(_TOO_LARGE)
    if name in _HYPERBOLIC and _split(arguments[0]) > limits.HYPERBOLIC_TERMS:
        raise place.error(f"the argument of {name} is past the limit of size; write it with exp")
    quick = all(_split(h.args[0]) <= _QUICK_SPLIT for z in arguments for h in z.atoms(HyperbolicFunction))
    is_plain = name in ("Abs", "sign", "floor") and arguments[0].is_Rational
    evaluate = is_plain or (quick and not name.startswith(_UNEVALUATED))
    try:
        value = SYMPY_FUNCTIONS[name](*arguments, evaluate=evaluate)
    except (ArithmeticError, AttributeError, TypeError, ValueError):  # how SymPy fails on numbers beyond its precision
        raise place.error(f"{name} cannot be evaluated at this argument") from None
    return _real(checked(value, place), place)


def _extreme(side: int, a: Expr, b: Expr, place: Node) -> Expr:
    """The larger or the smaller, as a formula in abs."""
    if any(z.is_Rational and abs(z) > limits.BOUND for z in (a, b)):
        raise place.error(f"a bound in max or min is too large: the limit is {limits.BOUND:.0e}")
    return (a + b + side * function("Abs", [a - b], place)) / 2


def arbitrary(name: str) -> UndefinedFunction:
    """SymPy looks a precedence up by the name of a class, and would take a user's Float(x) for a number."""
    is_taken = name in PRECEDENCE_FUNCTIONS or name in PRECEDENCE_VALUES
    return Function(name, precedence=PRECEDENCE["Func"]) if is_taken else Function(name)


def checked(value: Expr, place: Node) -> Expr:
    """`value`, once the numbers and exponents that its last operation could have changed are within the limits."""
    for term in Add.make_args(value):
        for factor in Mul.make_args(term):
            if factor.is_Rational:
                if max(factor.p.bit_length(), factor.q.bit_length()) > _BITS:
                    raise place.error(_TOO_LARGE)
            elif factor.is_Pow and factor.exp.is_Rational and abs(factor.exp.p) > limits.EXPONENT * factor.exp.q:
                raise place.error(_TOO_HIGH)
    return value


def _real(value: Expr, place: Node) -> Expr:
    if value.is_Symbol or (value.is_Pow and value.exp.is_Integer):
        return value
    if value.has(S.ComplexInfinity, S.Infinity, S.NegativeInfinity, S.NaN):
        raise place.error("this is infinite or undefined, like a division by zero")
    if value.is_number and _levels(value) > limits.NUMBER_NESTING:
        raise place.error(f"functions of a number are nested more deeply than the limit of {limits.NUMBER_NESTING}")
    if value.is_number and value.has(Function):
        _check_value(value, place)
    negative = (p.base.is_number and p.base.is_extended_negative for p in value.atoms(Pow) if not p.exp.is_Integer)
    if value.has(S.ImaginaryUnit) or any(negative) or (value.is_number and value.is_extended_real is False):
        raise place.error(_NOT_REAL)
    return value


def _check_value(constant: Expr, place: Node) -> None:
    """Only its value shows that a function of numbers is at a pole, or complex like elliptic_k(2)."""
    try:
        real, imaginary = pure_complex(constant.evalf(15), or_real=True) or (S.Zero, S.Zero)
    except (ArithmeticError, ValueError):  # mpmath's way to report a pole
        raise place.error("this is infinite or undefined, like a division by zero") from None
    except RecursionError:  # mpmath's incomplete gamma function, at some negative arguments
        raise place.error("this function cannot be evaluated at these numbers") from None
    if abs(imaginary) > 1e-12 * abs(real):  # a real value may come with an imaginary rounding error
        raise place.error(_NOT_REAL)


def _check_depth(arguments: Sequence[Expr], place: Node) -> None:
    """SymPy splits arguments over the complex numbers, at a cost exponential in their depth."""

    def depth(value: Expr) -> int:
        return max(map(depth, value.args), default=0) + (
            value.is_Function or (value.is_Pow and not value.exp.is_Integer)
        )

    if max(map(depth, arguments)) >= limits.FUNCTION_NESTING:
        raise place.error(_TOO_DEEP)


def is_oversized(values: Iterable[Expr]) -> bool:
    """Whether they pass the limit once their shared parts are written out, as SymPy walks and prints them."""
    known: dict[int, int] = {}

    def size(value: Expr) -> int:
        if value.args and id(value) not in known:
            known[id(value)] = 1 + sum(map(size, value.args))
        return known.get(id(value), 1)

    return sum(map(size, values)) > limits.NODES


def check_size(values: Iterable[Expr], place: Node) -> None:
    if is_oversized(values):
        raise place.error(OVERSIZED)


def check_typed_depth(place: Node) -> None:
    """Before anything is evaluated: csc(atan(...)) evaluates to something shallow, but twice as long each time."""

    known: dict[int, int] = {}

    def depth(node: Node) -> int:
        if node.args and id(node) not in known:
            known[id(node)] = max(map(depth, node.args)) + (node.text in ARITIES)
        return known.get(id(node), 0)

    if depth(place) > limits.FUNCTION_NESTING:
        raise place.error(_TOO_DEEP)


def _levels(value: Expr) -> int:
    """Functions and powers inside one another. Each level multiplies the time SymPy takes to find a number's sign."""
    special = value.is_Function and type(value).__name__ not in OPERATORS  # as slow as three of the others
    return max(map(_levels, value.args), default=0) + (value.is_Pow or value.is_Function) + 2 * special


def _coefficient(term: Expr) -> Rational:
    first = term.args[0] if term.is_Mul else term
    return first if first.is_Rational else S.One


def _bits(value: Expr) -> int:
    """The size of the numbers that a product or a power of `value` multiplies out."""
    if value.is_Rational:
        return max(value.p.bit_length(), value.q.bit_length()) - 1
    if value.is_Mul:
        return sum(map(_bits, value.args))
    return _bits(value.args[0]) if value.is_Pow or isinstance(value, log) else 0


def _height(exponent: Expr) -> float:
    """The size of the numerical part of an exponent. In exp(n*log(x)) that is n."""
    height = 0.0
    for term in Add.make_args(exponent):
        if term.is_Rational:
            height += min(abs(term.p) // term.q, 10**9) + abs(term.p) % term.q / term.q
            continue
        if term.has(log):
            height += _height(_coefficient(term))
        if term.is_number:
            height += _magnitude(term, 3)
    return height


def _magnitude(constant: Expr, digits: int) -> float:
    """Infinite also where it cannot be computed."""
    try:
        size = abs(constant.evalf(digits))
    except ArithmeticError:
        return math.inf
    return float(size) if size.is_Number and size.is_finite else math.inf


def _tower(base: Expr) -> float:
    """The largest product of numerical exponents inside `base`."""
    known: dict[int, float] = {}

    def tower(part: Expr) -> float:
        if part.is_Pow:
            return max(1.0, _height(part.exp)) * tower(part.base)
        if isinstance(part, exp):
            return max(1.0, _height(part.args[0]))
        if (part.is_Add or part.is_Mul) and id(part) not in known:
            known[id(part)] = max(map(tower, part.args))
        return known.get(id(part), 1.0)

    return tower(base)


def _split(value: Expr) -> int:
    """Roughly the terms in Re and Im of `value`. SymPy multiplies them out to learn if a sinh or cosh is real."""
    if not value.args:
        return 2 if value.is_Symbol else 1
    parts = [_split(argument) for argument in value.args]
    if value.is_Add:
        terms = sum(parts)
    elif value.is_Mul:
        terms = math.prod(parts)
    elif value.is_Pow and value.exp.is_Integer:
        terms = math.comb(abs(value.exp.p) + parts[0] - 1, abs(value.exp.p)) * (2 if value.exp.p < 0 else 1)
    else:
        terms = 6 * sum(parts)
    return min(terms, limits.HYPERBOLIC_TERMS + 1)


def sizes(value: Expr, variable: Expr) -> tuple[int, int]:
    """The number of nodes in `value`, and an estimate of that in its derivative."""
    if not value.args or value == variable:
        return 1, int(value == variable)
    parts = [sizes(argument, variable) for argument in value.args]
    size = 1 + sum(part for part, _ in parts)
    copies = 0 if value.is_Add else size  # the product and chain rules repeat the whole for each part that varies
    return size, sum(derived + copies for _, derived in parts if derived)


def vanishes(entry: Expr) -> bool:
    """Decided at one point, to 60 digits. For choosing pivots, and for telling a rewritten side from a new one."""
    if entry.has(Integral):
        return entry is S.Zero
    atoms = Tuple(entry).atoms(Symbol, AppliedUndef, Derivative, Subs)
    point = {atom: Float(Random(str(atom)).uniform(0.3, 0.9), 60) for atom in atoms}
    exact = entry.xreplace({f: Float(f, 60) for f in entry.atoms(Float)})
    try:
        return _magnitude(exact.xreplace(point), 60) < 1e-45
    except ArithmeticError:  # a function of decimals is computed as it is built
        return False
