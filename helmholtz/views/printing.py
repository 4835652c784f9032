"""Expressions as a physicist orders them, and their two one-line spellings: SymPy's syntax and primes."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import chain, count
from typing import Any, ClassVar

from sympy import Add, Basic, Derivative, Dummy, Expr, Function, Mul, Pow, S, Subs, Symbol
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from helmholtz.algebra.sampling import FREE, nodes
from helmholtz.algebra.writing import is_written_negative
from helmholtz.mechanics.conventions import JOINED_MOMENTUM
from helmholtz.words import undotted

WORD = re.compile(r"([^\W\d]\w*)")
LONGEST_SUM, BRACKETED = 1000, 100  # terms
CACHED = 4096  # each better answer repeats most formulas of the one before
POSITIONAL = {"min": -5, "max": 6}  # the powers of ten between which a decimal is written without an exponent


class Slope(Symbol):
    """A derivative of a field, such as u_tx. Its name alone would not tell it from a constant."""

    stem: ClassVar[str]
    by: ClassVar[tuple[str, ...]]
    rank: ClassVar[int]


def split_name(name: str) -> tuple[str, list[str]]:
    """A name's head and its subscripts: `q1` is ("q", ["1"]) and `g_x_y_dot` is ("g", ["x", "y_dot"])."""
    head, *subscripts = re.split(r"(?<=[^_])_(?=[^_])(?!d+ot(?:_|$))", name)
    indexed = re.fullmatch(r"([^\W\d_]+)([0-9]+)", head) or JOINED_MOMENTUM.fullmatch(head)
    return (indexed[1], [indexed[2], *subscripts]) if indexed else (head, subscripts)


def label_parts(label: str) -> list[str | Symbol]:
    """A formula's label as symbols and the punctuation between them."""
    return [Symbol(piece) if i % 2 else piece for i, piece in enumerate(WORD.split(label)) if piece]


@lru_cache(maxsize=8 * CACHED)
def _shape(e: Basic) -> tuple[int, float, float, tuple[tuple[str, float], ...]]:
    """The highest time derivative, the degree in derivatives, the total degree, and the names with their powers."""
    if e.is_Symbol:
        order = undotted(e.name)[1] or int(bool(re.match(r"p_\D", e.name)))  # momenta rank with velocities
        order = e.rank if isinstance(e, Slope) else order
        return order, min(order, 1), 1, ((re.sub(r"\d+", lambda m: m[0].zfill(4), e.name), -1),)
    if e.is_Pow and e.exp.is_Rational:
        order, speed, degree, names = _shape(e.base)
        power = e.exp.p / e.exp.q
        return order, speed * power, degree * abs(power), tuple((name, k * power) for name, k in names)
    if not e.args:
        return 0, 0, 0, ()
    orders, speeds, degrees, groups = zip(*map(_shape, e.args))
    combine = sum if e.is_Mul else max
    return max(orders), combine(speeds), combine(degrees), tuple(sorted(pair for group in groups for pair in group))


def is_partial(e: Basic) -> bool:
    """A derivative of a PDE's unknown, which is written without its arguments."""
    return isinstance(e, Derivative) and e.expr.is_Symbol


def _term_key(term: Expr) -> tuple[Any, ...]:
    order, speed, degree, names = _shape(term)
    rates = tuple(pair for pair in names if undotted(pair[0])[1])
    partials = [
        (f.expr.name, [undotted(str(x))[::-1] for x in f.variables]) for f in Mul.make_args(term) if is_partial(f)
    ]
    return (
        not partials,
        partials,
        -order,
        -speed,
        not names and is_written_negative(term),
        len(rates),
        rates,
        degree,
        names,
    )


def _family_index(term: Expr) -> int:
    """k for a term with the free constant Ck as a factor, else 0."""
    names = (factor.name for factor in Mul.make_args(term) if factor.is_Symbol)
    return next((int(name[1:]) for name in names if re.fullmatch("C[0-9]{1,6}", name)), 0)


@lru_cache(maxsize=CACHED, typed=True)
def _factor_key(factor: Expr) -> tuple[Any, ...]:
    base = factor.base if factor.is_Pow else factor
    order, _, _, names = _shape(base)
    is_operator = is_partial(base) or (base.is_Symbol and base.name.startswith("partial_"))
    return is_operator, bool(_shape(factor)[3]), order, not base.is_Symbol, base.is_Add, names


def ordered_terms(expr: Expr, outermost: bool = True) -> list[Expr]:
    """A difference is written a - b, unless that would put the potential before the kinetic term."""
    terms = sorted(_flattened(Add, expr), key=_term_key)
    if len({_family_index(term) for term in terms} - {0}) == len(terms):
        return sorted(terms, key=_family_index)
    difference = len(terms) == 2 and is_written_negative(terms[0]) and not is_written_negative(terms[1])
    return terms[::-1] if difference and not (outermost and _shape(terms[0])[0] > _shape(terms[1])[0]) else terms


def ordered_factors(expr: Expr) -> list[Expr]:
    """One number, unless it is 1, then constants, functions of position, and velocities."""
    factors = _flattened(Mul, expr)
    numbers = [f for f in factors if f.is_Number]
    number = numbers[0] if len(numbers) == 1 else Mul(*numbers)
    return ([] if number is S.One else [number]) + sorted((f for f in factors if not f.is_Number), key=_factor_key)


@lru_cache(maxsize=CACHED, typed=True)
def _product(expr: Expr) -> Expr:
    return Mul(*ordered_factors(expr), evaluate=False) if expr.is_Mul else expr


def _is_plain(factor: Expr) -> bool:
    """It stands in the numerator, and needs no brackets."""
    is_power = factor.is_Pow and factor.exp.is_Integer and factor.exp.p > 1 and not factor.base.is_Number
    return bool(factor.is_Symbol or is_power or isinstance(factor, Function | Derivative))


def _summed(terms: list[str]) -> str:
    return "".join([*terms[:1], *(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in terms[1:])])


def _flattened(operation: type, expr: Expr) -> list[Expr]:
    """Unevaluated sums and products may be nested."""
    return [e for arg in expr.args for e in _flattened(operation, arg)] if expr.func is operation else [expr]


def tall_sum(expr: Expr) -> Expr | None:
    """A factor that is a sum of fractions. Typeset, it stands beside the fraction of the other factors, not in it."""

    def is_fraction(term: Expr) -> bool:
        return any((f.is_Pow and f.exp.is_negative) or (f.is_Rational and f.q > 1) for f in _flattened(Mul, term))

    sums = (f for f in _flattened(Mul, expr) if f.is_Add and any(map(is_fraction, _flattened(Add, f))))
    return next(sums, None) if expr.is_Mul and is_fraction(expr) else None


def primed(at: Subs) -> tuple[str, int] | None:
    """The name and the order of V''(x - y)."""
    inner = at.expr
    is_plain = isinstance(inner, Derivative) and isinstance(inner.expr, AppliedUndef) and len(at.variables) == 1
    return (inner.expr.name, int(inner.derivative_count)) if is_plain and inner.expr.args == at.variables else None


def without_dummies(expr: Basic) -> Basic:
    """Give each variable of integration an ordinary name that the expression does not use."""
    binders = (part for part in nodes([expr]) if isinstance(part, FREE))
    if not (dummies := {dummy for part in binders for dummy in part.atoms(Dummy)}):
        return expr
    taken, names = {symbol.name for symbol in expr.atoms(Symbol) - dummies}, {}
    for dummy in sorted(dummies, key=lambda d: d.dummy_index):
        candidates = chain([dummy.name], (f"{dummy.name}{i}" for i in count(1)))
        taken.add(name := next(name for name in candidates if name not in taken))
        names[dummy] = Symbol(name)
    return replaced(expr, names)


def replaced(expr: Basic, names: Mapping[Basic, Basic]) -> Basic:
    """Like `xreplace` for a renaming, but no product is multiplied out."""
    args = tuple(replaced(arg, names) for arg in expr.args)
    if expr in names or args == expr.args:
        return names.get(expr, expr)
    return expr.func(*args, evaluate=False) if expr.is_Add or expr.is_Mul else expr.func(*args)


class TextbookOrder:
    """A mixin for SymPy's printers: kinetic terms first, then rising degree. No product is multiplied out."""

    _print_level: int

    def __init__(self, **settings: Any) -> None:
        super().__init__({"order": "none", **POSITIONAL, **settings})  # type: ignore[call-arg]

    def doprint(self, expr: Basic) -> str:
        return super().doprint(without_dummies(expr))  # type: ignore[misc]

    def _print_Add(self, expr: Add, order: str | None = None) -> Any:
        terms = [_product(term) for term in ordered_terms(expr, outermost=self._print_level == 1)]
        return super()._print_Add(Add(*terms, evaluate=False))  # type: ignore[misc]

    def _print_Mul(self, expr: Mul) -> Any:
        product = _product(expr)
        if expr.is_Mul and not product.is_Mul:
            return self.parenthesize(product, PRECEDENCE["Add"])  # type: ignore[attr-defined]
        return super()._print_Mul(product)  # type: ignore[misc]


class _SympySyntax(TextbookOrder, StrPrinter):
    """`E` and `I` are ordinary names here, so the two constants are spelled out."""

    def _print(self, expr: Any, **kwargs: Any) -> str:
        """A part that recurs, as a distance does in each of its forces, is printed once."""
        is_shared = (
            self._print_level and not kwargs and isinstance(expr, Add | Mul | Pow | Function | Derivative | Symbol)
        )
        return _part(_INSIDE[type(self)], expr) if is_shared else super()._print(expr, **kwargs)

    def _print_Mul(self, expr: Mul) -> Any:
        """The terms of a polynomial, which come by the thousand, need none of SymPy's questions."""
        factors = ordered_factors(expr)
        number = factors.pop(0) if factors and (factors[0].is_Rational or factors[0].is_Float) else S.One
        if not (factors and all(map(_is_plain, factors))):
            return super()._print_Mul(expr)
        front, divisor = (self._print(number), 1) if number.is_Float else (str(number.p), number.q)
        text = {"1": "", "-1": "-"}.get(front, f"{front}*") + "*".join(map(self._print, factors))
        return text if divisor == 1 else f"{text}/{divisor}"

    def _print_Add(self, expr: Add, order: str | None = None) -> Any:
        """Python cannot compile a sum of 3,000 terms, so a long one is given in brackets of `BRACKETED`."""
        terms = [self._print(x) for x in ordered_terms(expr, outermost=self._print_level == 1)]
        if len(expr.args) <= LONGEST_SUM:
            return _summed(terms)
        return " + ".join(f"({_summed(terms[k : k + BRACKETED])})" for k in range(0, len(terms), BRACKETED))

    def _print_Exp1(self, _: Expr) -> str:
        return "exp(1)"

    def _print_ImaginaryUnit(self, _: Expr) -> str:
        return "sqrt(-1)"


class _Primes(_SympySyntax):
    def _print_Symbol(self, symbol: Symbol) -> str:
        stem, order = undotted(symbol.name)
        return stem + "'" * order

    def _print_Mul(self, expr: Expr) -> str:
        """(1 + x^2)^3/2 would be taken for a fractional power, by a reader and by the grammar."""
        text = super()._print_Mul(expr)
        power = text.endswith("/2") and re.search(r"\)\*\*\d*[13579]/2$", text)
        return f"{text[:-2]} / 2" if power and re.search(r"\*\*2\b", text[: power.start()]) else text

    def _print_Derivative(self, derivative: Derivative) -> str:
        return f"diff({self.stringify((derivative.expr, *derivative.variables), ', ')})"

    def _print_Subs(self, at: Subs) -> str:
        if found := primed(at):
            return f"{found[0]}{chr(39) * found[1]}({self._print(at.point[0])})"
        return super()._print_Subs(at)

    def _print_Relational(self, relation: Relational) -> str:
        left, right = (self.parenthesize(side, PRECEDENCE["Relational"]) for side in relation.args)
        return f"{left} {'=' if relation.rel_op == '==' else relation.rel_op} {right}"


def _inside(printer: _SympySyntax) -> _SympySyntax:
    printer._print_level = 1
    return printer


_INSIDE = {kind: _inside(kind(full_prec=False)) for kind in (_SympySyntax, _Primes)}  # for the parts of a formula


@lru_cache(maxsize=CACHED, typed=True)
def _part(printer: _SympySyntax, expr: Expr) -> str:
    return StrPrinter._print(printer, expr)


@lru_cache(maxsize=CACHED, typed=True)
def sympy_syntax(expr: Basic) -> str:
    """`x_dot**2/2`, as in JSON."""
    return _SympySyntax(full_prec=False).doprint(expr)


@lru_cache(maxsize=CACHED, typed=True)
def with_primes(expr: Basic) -> str:
    """`x'^2/2`, as it is typed."""
    return _Primes(full_prec=False).doprint(expr).replace("**", "^")
