"""SymPy objects to the same trees that text gives, so that both are checked and understood by the same code."""

import re
from dataclasses import replace

import sympy as sp
from sympy import Basic, Derivative, Dummy, Float, Indexed, Integral, Rational, S, Subs, Symbol, Tuple
from sympy.core.function import AppliedUndef, UndefinedFunction
from sympy.core.relational import Relational
from sympy.matrices.expressions.matexpr import MatrixElement

from helmholtz.algebra.arbitrary import symbols_of
from helmholtz.errors import InputError
from helmholtz.reading import limits
from helmholtz.reading.notation.arithmetic import number
from helmholtz.reading.notation.leibniz import derivative, derivative_order
from helmholtz.reading.notation.statements import parse
from helmholtz.reading.notation.tree import Node, Source, Token
from helmholtz.reading.notation.vocabulary import RESERVED, SYMPY_FUNCTIONS
from helmholtz.words import dotted, undotted

_ENDLESS = 10**30  # operations


class Translator:
    """Builds trees, and remembers which of the user's symbols and functions stands behind each name."""

    def __init__(self) -> None:
        self.originals: dict[str, Symbol | UndefinedFunction] = {}
        self._names: dict[Symbol | UndefinedFunction, str] = {}
        self._in_model: dict[str, Symbol | UndefinedFunction] = {}
        self._room = self._deepest = 0
        self._shared: dict[int, tuple[Node, int, int, Basic]] = {}  # by identity: with size, depth and the original

    def tree(self, value: Basic, where: str) -> Node:
        # Equations have their limit once they are read: solved for the accelerations, they may become short again.
        self._room, self._shared = _ENDLESS if where.startswith("equation") else limits.NODES, {}
        node = self._node(value, Token("sympy", "", 0, Source("", where)), 0)
        if where.startswith(("equation", "lagrangian", "constraint")):
            # Elsewhere, as in `coordinates` or `assume`, the symbol x may stand for the function x(t).
            symbols = frozenset().union(*map(symbols_of, value.args if isinstance(value, Relational) else [value]))
            held = [x for x in symbols if x.is_Symbol and not isinstance(x, Dummy)]
            held += [f.func for *_, f in self._shared.values() if isinstance(f, AppliedUndef)]
            if twice := sorted(x.name for x in held if self._in_model.setdefault(x.name, x) != x):
                raise InputError(f"{where}: a SymPy symbol and a function are both named {twice[0]}; rename one")
        return node

    def _node(self, value: Basic, token: Token, depth: int) -> Node:
        """SymPy shares equal parts, and so do the trees. The limits are on them as they would be written out."""
        if id(value) in self._shared:
            node, size, height, _ = self._shared[id(value)]
            self._spend(size, token, depth + height)
            return node
        room, deepest, self._deepest = self._room, self._deepest, depth
        self._spend(1, token, depth)
        node = self._translated(value, token, depth)
        self._shared[id(value)] = node, room - self._room, self._deepest - depth, value
        self._deepest = max(deepest, self._deepest)
        return node

    def _spend(self, count: int, token: Token, depth: int) -> None:
        self._room, self._deepest = self._room - count, max(self._deepest, depth)
        if self._room < 0:
            raise token.error(f"the expression is too large: the limit is {limits.NODES} operations")
        if depth > 2 * limits.NESTING:  # a bracket in text holds a sum and a product
            raise token.error(f"nested more deeply than the limit of {limits.NESTING} levels")

    def _translated(self, value: Basic, token: Token, depth: int) -> Node:
        value = _on_the_reals(value)
        if isinstance(value, Symbol | Indexed | MatrixElement):
            name, order = undotted(self._name(value, token))
            return Node("name", token, text=name, order=order)
        if isinstance(value, Float):
            return Node("number", token, value=_decimal(value, token), decimal=True)
        if isinstance(value, Rational) or value in (S.Pi, S.Exp1):
            return Node("number", token, value=value)
        if isinstance(value, Derivative):
            if lost := [x for x, _ in value.variable_count if x.is_Symbol and re.match(r"_.*[-+*/(]", x.name)]:
                raise token.error(
                    f"SymPy's mixed derivative has lost the argument {lost[0].name[1:]} of a function and left a "
                    "symbol of that name; give the equations or the Lagrangian as text"
                )
            by = [
                self._node(variable, token, depth + 1)
                for variable, count in value.variable_count
                for _ in range(derivative_order(str(count), Node("number", token)))
            ]
            operand = self._node(value.expr, token, depth + 1)
            return derivative("diff", operand, by, operand)
        node = self._head(value, token)
        return replace(node, args=tuple(self._node(argument, token, depth + 1) for argument in value.args))

    def _head(self, value: Basic, token: Token) -> Node:
        name = type(value).__name__
        if isinstance(value, AppliedUndef) and value.args:
            name, order = undotted(self._name(value.func, token))
            return Node("call", token, text=name, order=order)
        if isinstance(value, Relational):
            return Node("relation", token, value=["=" if value.rel_op == "==" else value.rel_op])
        if isinstance(value, Integral) and any(isinstance(x, Derivative) for x in value.variables):
            raise token.error("an integral over a derivative is not read; write Integral(f(s), (s, a, b))")
        if isinstance(value, Integral | Subs):
            return Node("binder", token, text=name)
        if isinstance(value, Tuple):
            return Node("group" if len(value) == 1 else "tuple", token)
        if SYMPY_FUNCTIONS.get(name) is type(value):
            return Node("function", token, text=name)
        if kind := {"Add": "sum", "Mul": "product", "Pow": "power"}.get(name):
            return Node(kind, token)
        if value in (S.true, S.false):
            raise token.error(f"SymPy has already reduced this to {value}")
        raise token.error(f"SymPy's {name} is not supported: expressions are real, finite and smooth")

    def _name(self, original: Symbol | UndefinedFunction, token: Token) -> str:
        if original not in self._names:
            name = spelled(_indexed(original) if isinstance(original, Indexed | MatrixElement) else original.name)
            while isinstance(original, Dummy) and name in self.originals:
                name += "_"
            other = self.originals.setdefault(name, original)
            if isinstance(other, Basic) == isinstance(original, Basic) and other != original:
                raise token.error(
                    f"two different SymPy objects are both named {name}; create it once, with one set of assumptions"
                )
            if isinstance(original, UndefinedFunction):
                self.originals[name] = original
            self._names[original] = name
        return self._names[original]


def _on_the_reals(value: Basic) -> Basic:
    """Everything here is real. SymPy doubts that, and so its `real_root` is a Piecewise that asks."""
    if isinstance(value, sp.Piecewise):
        first, condition = value.args[0]
        if isinstance(condition, sp.Eq) and condition.rhs == 0 and _is_imaginary_part(condition.lhs):
            return first
    if isinstance(value, sp.im) and not _may_be_complex(value.args[0]):
        return S.Zero
    return value.args[0] if isinstance(value, sp.re) else value


def _may_be_complex(value: Basic) -> bool:
    """For real symbols, as acos(x) and x^a may."""
    real = {x: sp.Dummy(real=True) for x in value.atoms(Symbol, AppliedUndef, Derivative, Subs)}
    parts = value.xreplace(real).atoms(sp.Function, sp.Pow)
    return value.has(sp.I) or not all(x.is_extended_real or (x.is_Pow and x.exp.is_Integer) for x in parts)


def _is_imaginary_part(value: Basic) -> bool:
    parts = dict.fromkeys(value.atoms(sp.im, sp.arg), S.Zero)
    return bool(parts) and value.xreplace(parts) == 0


def _indexed(entry: Indexed | MatrixElement) -> str:
    """k[1] as k_1."""
    return "_".join([spelled(str(entry.args[0])), *(str(k).replace("-", "m") for k in entry.args[1:])])


def spelled(name: str) -> str:
    """A name that the grammar reads back: `\\theta_{1}` and `θ₁` become theta_1."""
    if not re.fullmatch("_*[A-Za-z][A-Za-z0-9_]*", name):
        try:
            nodes = parse(name[:200], "name")
        except InputError:
            nodes = []
        if len(nodes) == 1 and nodes[0].kind == "name":
            name = dotted(nodes[0].text, nodes[0].order)
        else:
            name = "s_" + re.sub("[^A-Za-z0-9]", lambda match: f"{ord(match[0]):x}", name)
    return f"{name}_" if name in RESERVED else name


def _decimal(value: Float, token: Token) -> Rational:
    """The decimal that the float prints as: 0.1 is 1/10."""
    mantissa, _, exponent = str(abs(value)).partition("e")
    exact = number(replace(token, text=f"{mantissa}e{exponent or 0}"))
    return -exact if value < 0 else exact
