"""Expressions as MathML Core, which browsers typeset with no script and no downloaded font.

Brackets and signs are decided here, from the same order of terms and factors as in the other notations.
"""

import re
from functools import lru_cache
from html import escape

from sympy import Basic, Derivative, Expr, Integral, MatrixBase, Mul, Number, S, Subs, Symbol
from sympy.core.function import AppliedUndef, Function
from sympy.core.relational import Relational
from sympy.functions.elementary.trigonometric import TrigonometricFunction
from sympy.printing.printer import Printer

from helmholtz.algebra.writing import is_written_negative
from helmholtz.views.markup import Inline
from helmholtz.views.pages import GREEK_LETTERS
from helmholtz.views.printing import (
    CACHED,
    Slope,
    ordered_factors,
    ordered_terms,
    primed,
    split_name,
    tall_sum,
    with_primes,
    without_dummies,
)
from helmholtz.words import undotted

_THIN = '<mspace width="0.17em"></mspace>'
_TIGHT = ' lspace="0" rspace="0"'
_RELATIONS = {"==": "=", "!=": "≠", ">=": "≥", "<=": "≤"}
_LETTERS = GREEK_LETTERS | {
    "nabla": "∇",
    "partial": "∂",
    "varphi": "φ",
    "vartheta": "ϑ",
    "varepsilon": "ε",
    "hbar": "ℏ",
    "ell": "ℓ",
}


def tag(name: str, *children: str) -> str:
    return f"<{name}>{''.join(children)}</{name}>"


def row(*children: str) -> str:
    return tag("mrow", *children)


def operator(sign: str) -> str:
    return tag("mo", escape(sign))


def sign(text: str) -> str:
    """A plus or minus between two terms, spaced as such even at the start of a line."""
    return f'<mo form="infix">{text}</mo>'


def _fenced(*children: str, fences: str = "()") -> str:
    """A browser stretches a bracket only with a mathematical font, so a tall one is drawn as a border."""
    inside = "".join(children)
    if any(tall in inside for tall in ("<mfrac", "<mtable", "∫")):
        return f'<mrow class="{"brackets" if fences == "()" else "bars"}">{inside}</mrow>'
    return row(
        *(f'<mo stretchy="false">{c}</mo>' if k != 1 else row(c) for k, c in enumerate([fences[0], inside, fences[1]]))
    )


def _juxtaposed(factors: list[str]) -> str:
    """With a dot before a digit, or 3 times a root of 2 would look like a root of 32."""
    starts = [re.match("(<(mrow|msup)>)*<mn>", factor) for factor in factors]
    return row(factors[0], *((operator("⋅") if start else _THIN) + f for f, start in zip(factors[1:], starts[1:])))


def _numeral(digits: str) -> str:
    mantissa, _, exponent = digits.partition("e")
    if not exponent:
        return tag("mn", digits)
    return row(tag("mn", mantissa), operator("×"), tag("msup", tag("mn", "10"), tag("mn", exponent.replace("-", "−"))))


def _name(name: str) -> str:
    stem, order = undotted(name)
    head, subscripts = split_name(stem)
    base = tag("mn" if head.isdigit() else "mi", escape(_LETTERS.get(head, head)))
    if order:
        dots = "¨" if order == 2 else "˙" * order
        base = f'<mover accent="true">{base}<mo class="dots" stretchy="false">{dots}</mo></mover>'
    return tag("msub", base, row(operator(",").join(map(_name, subscripts)))) if subscripts else base


class _MathML(Printer):
    def emptyPrinter(self, expr: Basic) -> str:
        return tag("mtext", escape(with_primes(expr)))

    def _print_Symbol(self, symbol: Symbol) -> str:
        if not isinstance(symbol, Slope):
            return _name(symbol.name)
        head, subscripts = split_name(symbol.stem)
        return tag(
            "msub", _name(head), row(operator(",").join([*map(_name, subscripts), "".join(map(_name, symbol.by))]))
        )

    def _print_Pi(self, _: Expr) -> str:
        return _name("pi")

    def _print_Exp1(self, _: Expr) -> str:
        return '<mi mathvariant="normal">e</mi>'

    def _print_Number(self, number: Number) -> str:
        return self._product(number)

    def _print_Add(self, expr: Expr) -> str:
        return row(*self.terms(expr))

    def terms(self, expr: Expr) -> list[str]:
        first, *rest = ordered_terms(expr, outermost=self._print_level <= 1)
        later = [(term, is_written_negative(term)) for term in rest]
        self._print_level += 1
        printed = [
            self._print(first),
            *(row(sign("−" if minus else "+"), self._product(t, False)) for t, minus in later),
        ]
        self._print_level -= 1
        return printed

    def _print_Mul(self, expr: Expr) -> str:
        return self._product(expr)

    def _print_Pow(self, power: Expr) -> str:
        return self._product(power)

    def _product(self, expr: Expr, signed: bool = True) -> str:
        rest = ordered_factors(expr)
        if (tall := tall_sum(expr)) is not None:
            front = self._product(Mul(*(f for f in rest if f is not tall), evaluate=False), signed)
            return row(front, _THIN, _fenced(self._print(tall)))
        number = rest.pop(0) if rest and rest[0].is_Number else S.One
        size = abs(number)
        top, bottom = (size.p, size.q) if size.is_Rational else (with_primes(size), 1)
        above, below = ([_numeral(str(k))] if k != 1 else [] for k in (top, bottom))
        powers = [(f.base, f.exp) if f.is_Pow else (f, S.One) for f in rest]
        upper = [(b, e) for b, e in powers if not (e.is_Rational and e.is_negative)]
        lower = [(b, -e) for b, e in powers if e.is_Rational and e.is_negative]
        fraction = bool(below or lower)
        for side, factors in (above, upper), (below, lower):
            alone = fraction and not side and len(factors) == 1
            side += [self._power(base, exponent, alone) for base, exponent in factors]
        body = _juxtaposed(above) if above else "<mn>1</mn>"
        if fraction:
            body = tag("mfrac", body, _juxtaposed(below))
        return row(operator("−"), body) if signed and number.is_negative else body

    def _power(self, base: Expr, exponent: Expr, alone: bool) -> str:
        if exponent == S.Half:
            return tag("msqrt", self._print(base))
        if exponent == 1:
            loose = base.is_Add or base.is_Number or base.is_Mul or isinstance(base, Integral)
            return _fenced(self._print(base)) if loose and not alone else self._print(base)
        if isinstance(base, TrigonometricFunction) and exponent.is_Integer:
            head = tag("msup", tag("mi", type(base).__name__), self._print(exponent))
            return row(head, _fenced(self._print(base.args[0])))
        tight = base.is_Symbol or isinstance(base, AppliedUndef) or (base.is_Integer and base > 0) or base is S.Pi
        return tag("msup", self._print(base) if tight else _fenced(self._print(base)), self._print(exponent))

    def _print_exp(self, function: Function) -> str:
        return tag("msup", self._print(S.Exp1), self._print(function.args[0]))

    def _print_Abs(self, function: Function) -> str:
        return _fenced(self._print(function.args[0]), fences="||")

    def _print_Function(self, function: Function) -> str:
        name = type(function).__name__
        head = _name(name) if isinstance(function, AppliedUndef) else tag("mi", escape(name))
        return row(head, _fenced(operator(",").join(map(self._print, function.args))))

    def _print(self, expr: Basic, **_: object) -> str:
        """SymPy would look up a user's function under its own name, which may be that of any method here."""
        return self._print_Function(expr) if isinstance(expr, AppliedUndef) else super()._print(expr)

    def _print_Derivative(self, derivative: Derivative) -> str:
        d = tag("mi", "d" if isinstance(derivative.expr, AppliedUndef) and len(derivative.expr.args) == 1 else "∂")

        def power(base: str, k: int) -> str:
            return base if k == 1 else tag("msup", base, tag("mn", str(k)))

        own = isinstance(derivative.expr, AppliedUndef | Symbol)
        above = self._print(derivative.expr) if own else _fenced(self._print(derivative.expr))
        below = _THIN.join(d + power(self._print(x), k) for x, k in derivative.variable_count)
        return tag("mfrac", row(power(d, derivative.derivative_count), above), row(below))

    def _print_Subs(self, at: Subs) -> str:
        if found := primed(at):
            return row(
                _name(found[0]), f'<mtext class="prime">{"′" * found[1]}</mtext>', _fenced(self._print(at.point[0]))
            )
        values = (row(self._print(x), operator("="), self._print(v)) for x, v in zip(at.variables, at.point))
        return tag("msub", f'<mrow class="at">{self._print(at.expr)}</mrow>', row(operator(",").join(values)))

    def _print_Integral(self, integral: Integral) -> str:
        body = self._product(integral.function)
        for x, *ends in integral.limits:
            head = tag("msubsup", operator("∫"), *map(self._print, ends)) if len(ends) == 2 else operator("∫")
            if len(ends) == 1:
                head = tag("msup", head, self._print(ends[0]))
            body = row(head, body, _THIN, tag("mi", "d"), self._print(x))
        return body

    def _print_Relational(self, relation: Relational) -> str:
        symbol = operator(_RELATIONS.get(relation.rel_op, relation.rel_op))
        return row(self._print(relation.lhs), symbol, self._print(relation.rhs))


@lru_cache(maxsize=CACHED, typed=True)
def _expression(expr: Basic) -> str:
    return _MathML().doprint(without_dummies(expr))


def element(value: object) -> str:
    """An expression or a matrix, as one MathML element."""
    if isinstance(value, MatrixBase):
        cells = (
            [f'<mtd><mstyle displaystyle="true">{_expression(e)}</mstyle></mtd>' for e in r] for r in value.tolist()
        )
        return _fenced(tag("mtable", *(tag("mtr", *line) for line in cells)))
    return _expression(value) if isinstance(value, Basic) else tag("mn", escape(str(value)))


def inline(formula: Inline) -> str:
    parts: list[str] = []
    for before, token in zip((None, *formula.tokens), formula.tokens):
        if before == "^":
            parts[-1] = tag("msup", parts[-1], row(_token(token)))
        elif token != "^":
            parts.append(_token(token))
    return row(*parts)


def _token(token: str | Symbol) -> str:
    if not isinstance(token, str):
        return _name(token.name)
    if token in " *":
        return _THIN
    if token[0].isalpha() or token == "∂":
        return tag("mi", escape(token))
    text = escape(_RELATIONS.get(token, token).replace("-", "−"))
    return (
        tag("mn", text) if token[-1].isalnum() else f'<mo stretchy="false"{_TIGHT if token == "/" else ""}>{text}</mo>'
    )


def pieces(value: object) -> list[str]:
    """The same with a sum's terms apart, since a browser breaks lines only between formulas."""
    if not isinstance(value, Expr) or not value.is_Add:
        return [element(value)]
    return _MathML().terms(without_dummies(value))
