"""The many ways to type one problem."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.printing.latex import LatexPrinter, greek_letters_set
from sympy.printing.str import StrPrinter

from helmholtz.geometry.jets import JetSpace

NOTATIONS = "primes", "names", "dots", "fractions", "diff", "latex", "sympy"
_ZEROS = "equations", "constraints", "relations"
_FORMULAS = "lagrangian", "dissipation", "other", "other_dissipation"
_DOTS = {1: "\N{COMBINING DOT ABOVE}", 2: "\N{COMBINING DIAERESIS}"}
_SHORT_DECIMALS = 2, 4, 5, 10  # denominators


@dataclass(frozen=True)
class Spelling:
    """How the equations, constraints and Lagrangians of a question are typed."""

    notation: str = "primes"
    order: int | None = None  # the seed by which the terms of each sum are shuffled
    sides: int | None = None  # the seed by which the terms of each equation are dealt to its two sides
    decimals: bool = False  # 0.25 for 1/4

    def written(self, keys: Mapping[str, Any], jets: JetSpace) -> dict[str, Any]:
        table = {key: _listed(value, _Text(Spelling("names"), jets)) for key, value in keys.items()}
        for key in (key for key in _ZEROS if key in keys):
            table[key] = [self._equation(zero, jets, is_solved=key == "constraints") for zero in keys[key]]
        if "kinematics" in keys:
            table["kinematics"] = [f"{x}' = {rate}" for x, rate in table["kinematics"].items()]
        return table | {key: self._formula(keys[key], jets) for key in _FORMULAS if key in keys}

    def read(self, formula: Expr, jets: JetSpace) -> Expr:
        """An answer to SymPy objects is in those."""
        if self.notation != "sympy":
            return formula
        derivatives = formula.atoms(sp.Derivative)
        paths = {_path(x, jets): x for x in jets.dependent}
        plain = {d: jets.derivative(paths[d.expr], *d.variables) for d in derivatives if d.expr in paths}
        return formula.xreplace(paths | plain)

    def _equation(self, zero: Expr, jets: JetSpace, is_solved: bool) -> Any:
        """The left side of a constraint would choose its dependent velocity."""
        rng, terms = Random(self.sides), sp.Add.make_args(zero)
        left = sp.Add(*(term for term in terms if self.sides is None or is_solved or rng.random() < 0.5))
        sides = self._formula(left, jets), self._formula(left - zero, jets)
        return sp.Eq(*sides, evaluate=False) if self.notation == "sympy" else " = ".join(sides)

    def _formula(self, f: Expr, jets: JetSpace) -> Any:
        if self.notation == "sympy":
            return f.xreplace({x: _path(x, jets) for x in jets.among(f.free_symbols)})
        return (_Latex if self.notation == "latex" else _Text)(self, jets).doprint(f)


def has_latex(x: Symbol) -> bool:
    """Whether LaTeX can spell this very name."""
    stem = re.sub(r"_\d+$", "", x.name)
    return len(stem) == 1 or stem.lower() in greek_letters_set


def _path(x: Symbol, jets: JetSpace) -> Expr:
    ((u, by),) = jets.among([x]).values()
    path = sp.Function(u.name)(*jets.independent)
    return sp.Derivative(path, *by) if by else path


def _listed(value: Any, printer: StrPrinter) -> Any:
    if isinstance(value, Basic):
        return printer.doprint(value)
    if isinstance(value, Mapping):
        keys = (",".join(map(str, key)) if isinstance(key, tuple) else str(key) for key in value)
        return {key: _listed(item, printer) for key, item in zip(keys, value.values())}
    return [_listed(item, printer) for item in value] if isinstance(value, tuple | list) else value


class _Shuffling:
    def __init__(self, spelling: Spelling, jets: JetSpace) -> None:
        super().__init__({"order": "none"})  # type: ignore[call-arg]
        self.spelling, self.jets, self.rng = spelling, jets, Random(spelling.order)

    def _as_ordered_terms(self, expr: Expr, order: object = None) -> list[Expr]:
        return list(expr.args) if self.spelling.order is None else self.rng.sample(expr.args, len(expr.args))


class _Text(_Shuffling, StrPrinter):
    def _print_Symbol(self, x: Symbol) -> str:
        if not (jet := self.jets.jet(x)) or not jet.by or self.spelling.notation == "names":
            return x.name
        u, order, variables = jet.variable, len(jet.by), ", ".join(map(str, self.jets.independent))
        if self.spelling.notation == "diff":
            return f"diff({u}({variables}), {', '.join(map(str, jet.by))})"
        if len(self.jets.independent) > 1:
            return x.name
        if self.spelling.notation == "fractions":
            return f"(d{u}/d{variables})" if order == 1 else f"(d^{order}{u}/d{variables}^{order})"
        if self.spelling.notation == "dots" and len(u.name) == 1 and order in _DOTS:
            return u.name + _DOTS[order]
        return u.name + "'" * order

    def _print_Mul(self, expr: Expr) -> str:
        number, rest = expr.as_coeff_Mul()
        if self.spelling.decimals and number.q in _SHORT_DECIMALS and abs(number) < 10:
            return f"{float(number)}*({self._print(rest)})"
        return super()._print_Mul(expr)

    def _print_Exp1(self, _: Expr) -> str:
        return "exp(1)"

    def _print_Unequality(self, relation: Basic) -> str:
        return " != ".join(map(self._print, relation.args))


class _Latex(_Shuffling, LatexPrinter):
    def _print_Symbol(self, x: Symbol, style: str = "plain") -> str:
        u, by = self.jets.jet(x) or (x, ())
        name, *variables = (LatexPrinter()._print_Symbol(y) for y in (u, *by))
        if len(self.jets.independent) == 1 and len(by) in _DOTS:
            return rf"\{'d' * len(by)}ot{{{name}}}"
        if not by:
            return name
        d = r"\partial " if len(self.jets.independent) > 1 else "d "
        return rf"\left(\frac{{{d}^{{{len(by)}}} {name}}}{{{' '.join(d + s for s in variables)}}}\right)"

    def _print_exp(self, f: Expr, exp: str | None = None) -> str:
        return rf"\exp\left({self._print(f.args[0])}\right)" + ("" if exp is None else f"^{{{exp}}}")

    def _print_Exp1(self, _: Expr, exp: str | None = None) -> str:
        return self._print_exp(sp.exp(1, evaluate=False), exp)
