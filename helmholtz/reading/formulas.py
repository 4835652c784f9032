"""Single formulas, for programs: from the JSON back to SymPy, and from SymPy to LaTeX."""

import re

import sympy as sp
from sympy import Basic, MatrixBase
from sympy.core.function import AppliedUndef

from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot
from helmholtz.reading.notation import arithmetic
from helmholtz.reading.notation.from_sympy import spelled
from helmholtz.reading.notation.statements import parse
from helmholtz.reading.notation.tree import Node
from helmholtz.views.latex import math
from helmholtz.views.printing import replaced


def expression(text: str) -> Basic:
    """The SymPy expression or relation that a string in a JSON answer stands for.

    Use it in place of `sympify`, which runs its text as Python, fails on `lambda`, and takes `gamma`, `E`, `I`, `N`
    and `S` for objects of its own. Here every name but `pi` is a plain symbol, and `x_dot` is one too.

    >>> helmholtz.expression("gamma*x_dot + lambda")
    gamma*x_dot + lambda
    """
    if not isinstance(text, str):
        raise InputError(f"expected the text of one expression, not a value of type {type(text).__name__}")
    names = {name for name in re.findall(r"\b[A-Za-z_]\w*\b(?!\()", text) for name in (name, *name.split("_"))}
    if len(statements := parse(text, "expression", names)) != 1:
        raise InputError("expected the text of one expression")
    return _built(statements[0])


def latex(formula: Basic | MatrixBase | str) -> str:
    r"""LaTeX for one expression or matrix, with dots for time derivatives and no dollar signs. It needs only amsmath.

    A string is read by `expression`.

    >>> print(helmholtz.latex("omega*x_dot"))
    \omega \dot{x}
    """
    formula = formula if isinstance(formula, Basic | MatrixBase) else expression(str(formula))
    plain = _plain_names(formula)
    if isinstance(formula, MatrixBase):
        return math(formula.applyfunc(lambda entry: replaced(entry, plain)))
    return math(replaced(formula, plain))


def _plain_names(formula: Basic | MatrixBase) -> dict[Basic, Basic]:
    """For symbols with LaTeX names, and for x(t) and its derivatives, as an answer to a SymPy model has them."""
    names = {x: sp.Symbol(spelled(x.name)) for x in formula.atoms(sp.Symbol) if spelled(x.name) != x.name}
    paths = {f: sp.Symbol(spelled(f.name)) for f in formula.atoms(AppliedUndef) if list(map(str, f.args)) == ["t"]}
    rates = {d: dot(paths[d.expr], int(d.derivative_count)) for d in formula.atoms(sp.Derivative) if d.expr in paths}
    return names | rates | {d.expr: paths[d.expr] for d in rates}


def _built(node: Node) -> Basic:
    arguments = list(map(_built, node.args))
    if node.kind not in ("derivative", "binder") and any(isinstance(x, sp.Tuple) for x in arguments):
        raise node.error("a list cannot stand in this")
    match node.kind:
        case "number":
            return sp.Float(node.value) if node.decimal else node.value
        case "name":
            return sp.pi if node.bare == "pi" else dot(sp.Symbol(node.text), node.order)
        case "call" if not node.order:
            return arithmetic.arbitrary(node.text)(*arguments)
        case "function":
            return arithmetic.function(node.text, arguments, node)
        case "sum":
            return arithmetic.total(arguments, node)
        case "product":
            return arithmetic.product(arguments, node)
        case "over":
            return arithmetic.power(arguments[0], sp.S.NegativeOne, node)
        case "power":
            return arithmetic.power(arguments[0], arguments[1], node)
        case "group":
            return arguments[0]
        case "tuple":
            return sp.Tuple(*arguments)
        case "derivative" | "binder":
            try:
                return {"Integral": sp.Integral, "Subs": sp.Subs}.get(node.text, sp.Derivative)(*arguments)
            except (TypeError, ValueError):
                pass
        case "relation" if len(arguments) == 2:
            return sp.Rel(*arguments, "==" if node.value == ["="] else node.value[0], evaluate=False)
    raise node.error("this is not in the syntax of a JSON answer; `load` reads equations as people type them")
