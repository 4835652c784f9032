"""A number in a program, as the formula that computes it. NumPy's arrays hold these, and call their methods."""

import math
from collections.abc import Callable, Iterable
from copy import copy
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, Literal, NoReturn

from helmholtz.reading import limits
from helmholtz.reading.programs.syntax import Fault, not_straight

Role = Literal["constant", "state", "time", "input"]
_BITS = 4000  # of a value that is worked out here, for use as an index or a size; the notation works out the rest
_TURN = 360  # a float is a multiple of pi only if it is one of pi/360 or a coarser angle


class Term:
    """`kind` is that of the notation's node. `number` is its value, if that is known and rational."""

    dtype: type = float  # or int or bool, if it is one in Python
    shares: tuple[Any, ...] = ()  # the containers that it may be, if it is not known to be a number

    def __init__(self, kind: str, args: Iterable["Term"] = (), value: Any = None, number: Fraction | None = None):
        self.kind, self.args, self.value = kind, tuple(args), value
        is_short = number is not None and number.numerator.bit_length() + number.denominator.bit_length() < _BITS
        self.number = number if is_short else None
        self.variables: frozenset[Variable] = frozenset().union(*(part.variables for part in self.args))
        if len(self.args) > limits.EXPANDED_NODES:
            raise Fault(f"written out, this passes the limit of {limits.EXPANDED_NODES} operations")

    @property
    def varies(self) -> bool:
        return any(x.role != "constant" for x in self.variables)

    def __neg__(self) -> "Term":
        return -1 * self

    def __pos__(self) -> "Term":
        return self

    def __abs__(self) -> "Term":
        return function("Abs", self)

    def __add__(self, other: Any) -> "Term":
        return _binary(total, self, other)

    def __radd__(self, other: Any) -> "Term":
        return _binary(total, other, self)

    def __sub__(self, other: Any) -> "Term":
        return _binary(lambda a, b: total(a, -b), self, other)

    def __rsub__(self, other: Any) -> "Term":
        return _binary(lambda a, b: total(a, -b), other, self)

    def __mul__(self, other: Any) -> "Term":
        return _binary(product, self, other)

    def __rmul__(self, other: Any) -> "Term":
        return _binary(product, other, self)

    def __truediv__(self, other: Any) -> "Term":
        return _binary(quotient, self, other)

    def __rtruediv__(self, other: Any) -> "Term":
        return _binary(quotient, other, self)

    def __pow__(self, other: Any) -> "Term":
        return _binary(power, self, other)

    def __rpow__(self, other: Any) -> "Term":
        return _binary(power, other, self)

    def conjugate(self) -> "Term":
        return self

    def __bool__(self, *_: object) -> NoReturn:
        raise not_straight("if", "branch")

    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = __bool__
    __hash__ = object.__hash__


class Variable(Term):
    """A name without a value. One that was passed in may turn out to be a vector, a record or a function."""

    def __init__(self, name: str, role: Role = "constant", *, is_given: bool = True) -> None:
        super().__init__("name")
        self.name, self.role, self.is_given = name, role, is_given
        self.variables = frozenset([self])
        self.alias = ""  # the name that the program gave it, as in x = y[0]
        self.owner = ""  # the p of p.k
        self.package = ""  # from which it is imported
        self.parts: dict[object, Variable] = {}
        self.meaning: Term | None = None  # in a model of equations, what it stands for
        self.replaces: object = None  # the program's own value, if the user keeps this as a symbol
        self.is_scalar = role != "constant"


class Unread(Term):
    """A value of any shape that could not be worked out. All that is computed from it is the same."""

    def __init__(self, fault: Fault) -> None:
        super().__init__("unread")
        self.fault, self.shares = fault, fault.shares


def whole(n: int | Fraction, dtype: type = float) -> Term:
    term = Term("number", value=Fraction(n), number=Fraction(n))
    term.dtype = dtype
    return term


def typed(term: Term, dtype: type) -> Term:
    if term.dtype is not dtype:
        term = copy(term)
        term.dtype = dtype
    return term


ZERO, ONE, PI = whole(0), whole(1), Term("pi")


def literal(text: str) -> Term:
    """Exactly as it is typed: 0.1 is 1/10."""
    digits, _, exponent = text.lower().partition("e")
    if len(exponent) > 6 or len(digits) + abs(int(exponent or 0)) > limits.DIGITS:
        raise Fault(f"a number is too large: the limit is {limits.DIGITS} digits")
    value = Fraction(text)
    return whole(value) if text.isdigit() or abs(value) in (0, 1, 2) else Term("decimal", value=value, number=value)


def of(value: Any) -> Term:
    """A term for a number of Python's or NumPy's."""
    if isinstance(value, Term):
        return value
    if isinstance(value, Integral | Fraction):
        return whole(
            Fraction(int(value.numerator), int(value.denominator)), int if isinstance(value, Integral) else float
        )
    if not isinstance(value, Real) or not math.isfinite(value):
        raise Fault(f"a real, finite number is wanted, not {str(value)[:40]}")
    turns = Fraction(float(value) / math.pi).limit_denominator(_TURN)
    if 0 < abs(turns) < _TURN and math.isclose(turns * math.pi, value, rel_tol=4e-16):
        return whole(turns) * PI
    return literal(str(value))


def _binary(operation: Callable[[Term, Term], Term], a: Any, b: Any) -> Any:
    if not (isinstance(a, Term | Real) and isinstance(b, Term | Real)):
        return NotImplemented
    if lost := unread(a, b):
        return lost[0]
    a, b = of(a), of(b)
    if a.dtype is bool and b.dtype is bool:
        raise Fault("arithmetic on two truth values is not read, since True + True is True in NumPy; write 1 and 0")
    result = operation(a, b)
    stays_int = float not in (a.dtype, b.dtype) and operation is not quotient and integer(result) is not None
    return typed(result, int if stays_int else float)


def unread(*values: object) -> list[Unread]:
    return [x for x in values if isinstance(x, Unread)]


def _is(term: Term, n: int) -> bool:
    return term.kind == "number" and term.number == n


def _joined(kind: str, a: Term, b: Term, number: Callable[[Fraction, Fraction], Fraction]) -> Term:
    value = None if a.number is None or b.number is None else number(a.number, b.number)
    if value is not None and a.kind == b.kind == "number":
        return whole(value)
    return Term(kind, [part for x in (a, b) for part in (x.args if x.kind == kind else [x])], number=value)


def total(a: Term, b: Term) -> Term:
    return b if _is(a, 0) else a if _is(b, 0) else _joined("sum", a, b, Fraction.__add__)


def product(a: Term, b: Term) -> Term:
    if _is(a, 0) or _is(b, 0):
        return ZERO
    return b if _is(a, 1) else a if _is(b, 1) else _joined("product", a, b, Fraction.__mul__)


def quotient(a: Term, b: Term) -> Term:
    if b.number == 0:
        raise Fault("division by zero")
    inverse = None if b.number is None else 1 / b.number
    return product(a, whole(inverse) if inverse and b.kind == "number" else Term("over", [b], number=inverse))


def power(a: Term, b: Term) -> Term:
    is_small = b.number is not None and b.number.denominator == 1 and 0 <= b.number <= limits.NESTING
    return Term("power", [a, b], number=a.number ** int(b.number or 0) if is_small and a.number is not None else None)


def function(name: str, *arguments: Any) -> Term:
    """One that the notation knows."""
    if lost := unread(*arguments):
        return lost[0]
    first = of(arguments[0])
    if name == "Abs" and first.dtype is bool:
        return first
    if name in ("Abs", "sign") and first.dtype is int and (n := integer(first)) is not None:
        return whole(abs(n) if name == "Abs" else (n > 0) - (n < 0), int)
    return Term("function", map(of, arguments), name)


def integer(value: object) -> int | None:
    number = value.number if isinstance(value, Term) else None
    return int(number) if number is not None and number.denominator == 1 else None
