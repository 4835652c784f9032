"""Formulas as Python expressions. A user's name becomes a plain identifier, and otherwise stands only in a literal."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Iterable

import sympy as sp
from sympy import Basic, Expr, Rational, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.errors import Undecided
from helmholtz.views.printing import ordered_factors, ordered_terms

LONGEST_SUM = 40  # terms that are joined by signs: Python nests these, and SymPy sorts each partial sum anew


class Names:
    """An identifier for each thing, no two alike."""

    def __init__(self, reserved: Iterable[str]) -> None:
        self._taken, self._own = {*reserved, *keyword.kwlist, *dir(builtins)}, dict[object, str]()

    @property
    def given(self) -> set[str]:
        return set(self._own.values())

    def __call__(self, thing: object, wish: str) -> str:
        if thing not in self._own:
            plain = re.sub(r"\W", "_", unicodedata.normalize("NFKC", wish))
            plain = plain if plain.isidentifier() else re.sub(r"\W", "_", plain, flags=re.ASCII)
            name = plain if plain[:1].isalpha() else f"v{plain}"
            while name in self._taken:
                name += "_"
            self._taken.add(name)
            self._own[thing] = name
        return self._own[thing]


class Printer:
    """It notes what has to be declared or imported."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.symbols: dict[Symbol, str] = {}
        self.functions: dict[str, str] = {}  # the name in the script of each arbitrary one, with "V,1" for V'
        self.imported: dict[str, str] = {}
        self.has_elementary = False
        self._depth = 0  # of integrals

    def __call__(self, e: Basic) -> str:
        """A number on its own is SymPy's, and not Python's."""
        e = _folded(e)
        return f"{self._sympy('Integer')}({e})" if e.is_Integer else self._text(e)

    def _text(self, e: Basic) -> str:
        if (e := _folded(e)).is_Symbol:
            return self.symbols.setdefault(e, self.names(e, e.name))
        if e.is_Rational:
            return str(e) if e.is_Integer else f"Rational({e.p}, {e.q})"
        if e.is_Add:
            return self._sum([self._text(term) for term in ordered_terms(e)])
        if e.is_Mul or (e.is_Pow and e.exp.is_Rational and e.exp < 0):
            return self._product(e)
        if isinstance(e, AppliedUndef | sp.Derivative | sp.Subs):
            return self._arbitrary(e)
        if isinstance(e, sp.Integral):
            return self._integral(e)
        self.has_elementary |= not (e.is_Pow and e.exp.is_Integer)
        if e.is_Pow:
            if e.exp == sp.S.Half:
                return f"{self._sympy('sqrt')}({self._text(e.base)})"
            return f"{self._operand(e.base)}**{self._operand(e.exp)}"
        if isinstance(e, sp.NumberSymbol):
            return self._sympy(str(e))
        is_known = getattr(sp, name := type(e).__name__, None) is type(e)
        if not (is_known and isinstance(e, Expr) and all(isinstance(a, Expr) for a in e.args) and e.args):
            raise Undecided(f"no script can be written for a formula that holds {name}")
        return f"{self._sympy(name)}({', '.join(map(self._text, e.args))})"

    def _sum(self, terms: list[str]) -> str:
        if len(terms) > LONGEST_SUM:
            return f"Add({', '.join(terms)})"
        return terms[0] + "".join(f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in terms[1:])

    def _product(self, e: Expr) -> str:
        number, above, below = sp.S.One, [], []
        for factor in map(_folded, ordered_factors(e) if e.is_Mul else [e]):
            if factor.is_Rational:
                number *= factor
            elif factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
                power = factor.base if factor.exp == -1 else sp.Pow(factor.base, -factor.exp, evaluate=False)
                below.append(self._operand(power, in_product=True))
            else:
                above.append(self._operand(factor, in_product=True))
        above = [str(abs(number.p))] * (abs(number.p) != 1 or not above) + above
        below = [str(number.q)] * (number.q != 1) + below
        divisor = "" if not below else f"/{below[0]}" if len(below) == 1 else f"/({'*'.join(below)})"
        return "-" * bool(number < 0) + "*".join(above) + divisor

    def _operand(self, e: Expr, in_product: bool = False) -> str:
        text, e = self._text(e), _folded(e)
        is_power = e.is_Pow and e.exp != sp.S.Half and (not in_product or (e.exp.is_Rational and e.exp < 0))
        return f"({text})" if e.is_Add or e.is_Mul or is_power or text[0] == "-" else text

    def _arbitrary(self, e: Expr) -> str:
        inner, at = (e.expr, dict(zip(e.variables, e.point))) if isinstance(e, sp.Subs) else (e, {})
        applied, by = (inner.expr, inner.variables) if isinstance(inner, sp.Derivative) else (inner, ())
        if not isinstance(applied, AppliedUndef) or any(sum(a.has(x) for a in applied.args) != 1 for x in by):
            raise Undecided("no script can be written for an unevaluated derivative")
        if not set(by) <= set(applied.args):
            return self._operand(e.doit())
        name = ",".join([applied.name.replace(",", ";"), *map(str, sorted(applied.args.index(x) + 1 for x in by))])
        own = self.functions.setdefault(name, self.names(("function", name), name))
        return f"{own}({', '.join(self._text(sp.expand(a.xreplace(at))) for a in applied.args)})"

    def _integral(self, e: sp.Integral) -> str:
        *inner, (s, *ends) = e.limits
        low, high = ends if len(ends) == 2 else (sp.S.One, *(ends or [s]))
        self._depth += 1
        own = _bound(self._depth)
        integrand = self((sp.Integral(e.function, *inner) if inner else e.function).subs(s, own))
        self._depth -= 1
        return f"integral({integrand}, {self._text(own)}, {self._text(low)}, {self._text(high)})"

    def _sympy(self, name: str) -> str:
        return self.imported.setdefault(name, self.names(("sympy", name), name))


@sp.cacheit
def _bound(depth: int) -> Symbol:
    return sp.Dummy("s", dummy_index=depth)


def _folded(e: Basic) -> Basic:
    """Arithmetic on numbers alone is done here, since Python would do it in floating point."""
    if e.is_Float:
        return Rational(str(e))
    if e.is_Add or e.is_Mul or e.is_Pow:
        parts = []
        for a in e.args:
            if not (part := _folded(a)).is_Rational:
                return e
            parts.append(part)
        return value if (value := e.func(*parts)).is_Rational else e
    return e
