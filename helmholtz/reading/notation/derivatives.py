"""The rules for a typed derivative: whether it is total or partial, when it is refused, and how large it may be."""

from collections.abc import Collection

from sympy import Add, Derivative, Expr, Integral, S, Subs, Symbol, meijerg
from sympy.core.function import AppliedUndef

from helmholtz.algebra.arbitrary import partial, symbols_of
from helmholtz.reading import limits
from helmholtz.reading.notation import arithmetic
from helmholtz.reading.notation.scope import Scope
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import FIELD_EQUATION
from helmholtz.words import undotted


class Partials:
    """Takes the partial derivatives of one problem, within a limit on each and on all together."""

    def __init__(self) -> None:
        self._derived = 0

    def __call__(self, value: Expr, by: Symbol, node: Node) -> Expr:
        if value.is_Symbol:
            return S.One if value == by else S.Zero
        if value.is_Add and by.is_Symbol:  # each term of a long potential holds few of the coordinates
            self._derived += len(value.args)
            value = Add(*(term for term in value.args if by in symbols_of(term)))
        size, derived = arithmetic.sizes(value, by)
        self._derived += (cost := size // 10 + derived)
        if cost > limits.DERIVATIVE_NODES or self._derived > limits.NODES:
            most = limits.DERIVATIVE_NODES if cost > limits.DERIVATIVE_NODES else limits.NODES
            raise node.error(f"the derivatives are too large: the limit is {most} operations")
        result = partial(value, by) if derived else S.Zero
        if result.has(meijerg):
            raise node.error("a special function cannot be differentiated by its index")
        on_diagonal = (at.expr for at in result.atoms(Subs) if len(set(at.point)) < len(at.point))
        if any(d.is_Derivative and d.derivative_count > 2 for d in on_diagonal):  # SymPy takes f_112 for f_122 there
            raise node.error("a third derivative of a function with two equal arguments is not read")
        return result


def check_partial(node: Node, value: Expr, by: Symbol, scope: Scope, bound: Collection[str]) -> None:
    operand = node.args[0]
    is_variable = (name := undotted(by.name)[0]) in scope.variables or name in bound
    is_known = is_variable or name in scope.constants or not by.is_Symbol
    if not is_known and moving_in(value, scope) and not any(f.has(by) for f in value.atoms(AppliedUndef)):
        raise node.error(
            f"a derivative by {by}, but the independent variable is {scope.time}, and {FIELD_EQUATION}. "
            f"If {by} is the only one, set `time`; if it is a constant, list it in `parameters`"
        )
    if operand.kind in ("name", "call") and operand.text not in scope.applied and not node.exact:
        raise operand.error(
            f"{operand.text} is not known to depend on {by}; "
            f'declare functions = ["{operand.text}({by})"], or make {by} the independent variable with `time`'
        )
    if node.text == "total" and not is_variable:
        raise node.error(f"a derivative by {by}, but the independent variable is {scope.time}; set `time`")


def is_partial(node: Node, value: Expr, scope: Scope) -> bool:
    """Whether a derivative by time holds the coordinates fixed, as diff(A(x, t), t) does."""
    operand, time = node.args[0], Symbol(scope.time)
    explicit = any(n.kind == "call" and n.text in scope.moving for n in operand.walk())
    if node.text == "total" or operand.text in scope.moving or (explicit and node.text == "diff"):
        return False
    fields = [f for f in value.atoms(AppliedUndef) if f.has(time) and moving_in(f, scope)]
    if operand.text in scope.applied or (operand.kind == "derivative" and fields):
        return node.text == "partial" or bool(fields)
    if fields or (node.text == "partial" and moving_in(value, scope)):
        raise node.error("ambiguous: write d/dt(...) for the total derivative, or differentiate each function")
    return False


def moving_in(value: Expr, scope: Scope) -> list[Symbol]:
    return sorted((s for s in symbols_of(value) if undotted(s.name)[0] in scope.moving), key=str)


def check_taken(value: Expr, node: Node) -> None:
    if any(not integral.free_symbols for integral in value.atoms(Integral)):
        raise node.error("this derivative holds an integral that is a number; write its value, or a name for it")
    for left in value.atoms(Derivative):
        is_by_a_stray = any(isinstance(by, Derivative) and by not in left.expr.args for by in left.variables)
        if not isinstance(left.expr, AppliedUndef) or is_by_a_stray:
            raise node.error(f"this derivative of {left.expr.func} is not one that can be taken")
