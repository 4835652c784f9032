"""Trees of field equations to SymPy expressions in plain symbols: u, u_t, u_xx. A complex field is its two parts."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sympy import Abs, Add, Derivative, Expr, S, Symbol, cos, exp, expand, sin, sqrt
from sympy.core.function import AppliedUndef

from helmholtz.geometry.jets import JetSpace
from helmholtz.mechanics.problem import HIGHEST_ORDER
from helmholtz.reading.notation import arithmetic
from helmholtz.reading.notation.meaning import Meaning
from helmholtz.reading.notation.scope import Scope
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import is_letter

UNIT = Symbol("√-1")  # the imaginary one, under a name that no user can type
MOST_FACTORS = 8  # complex ones in a product, each of which doubles the length of its parts


def parts_of(name: str) -> tuple[str, str]:
    return f"{name}_re", f"{name}_im"


@dataclass
class FieldScope(Scope):
    """Its `coordinates` are the fields and the `independent` variables: all that varies."""

    independent: Sequence[str] = ()

    def is_variable(self, node: Node) -> bool:
        return self.is_variable(node.args[0]) if node.kind == "derivative" else node.text in self.variables

    def is_at_time(self, call: Node) -> bool:
        """As in u(x, t)."""
        return sorted(a.bare for a in call.args) == sorted(self.independent)

    def _has_variable(self, call: Node) -> bool:
        return (call.args[0].bare in self.independent and is_letter(call.text)) or super()._has_variable(call)

    def is_product(self, call: Node) -> bool:
        name, inside = call.text, call.args[0].ungrouped()
        if name not in self.variables:
            return super().is_product(call)
        if name not in self.independent and self.is_at_time(call):
            return False
        is_applied = call.exact or call.args[1:] or inside.kind == "number" or inside.bare or call.order
        if name not in self.independent and is_applied:
            raise call.error(
                f"{name} is a function of {', '.join(self.independent)}: write it with all of these or with none, and "
                "* for a product. Initial and boundary conditions play no part, so leave them out"
            )
        if call.args[1:]:
            raise call.error(f"{name} is an independent variable, so it takes no arguments")
        return True


class FieldMeaning(Meaning):
    """`units` are the names of the imaginary unit."""

    scope: FieldScope

    def __init__(
        self, scope: FieldScope, fields: Sequence[str], complex_: Collection[str], units: Collection[str]
    ) -> None:
        super().__init__(scope)
        self.fields, self.complex, self.units = fields, complex_, units
        real = (part for u in fields for part in (parts_of(u) if u in complex_ else [u]))
        self.jets = JetSpace(tuple(map(Symbol, scope.independent)), tuple(map(Symbol, real)))

    def parts(self, value: Expr, place: Node) -> tuple[Expr, Expr]:
        """The real and the imaginary part."""
        if not value.has(UNIT):
            return value, S.Zero
        if value == UNIT:
            return S.Zero, S.One
        if value.is_Add:
            real, imaginary = zip(*(self.parts(term, place) for term in value.args))
            return Add(*real), _unless_zero(Add(*imaginary))
        if value.is_Mul:
            if sum(factor.has(UNIT) for factor in value.args) > MOST_FACTORS:
                raise place.error(f"a product has more complex factors than the limit of {MOST_FACTORS}")
            return _product([self.parts(factor, place) for factor in value.args])
        if value.is_Pow and value.exp.is_Integer:
            a, b = self.parts(value.base, place)
            return (
                _raised(a, b, int(value.exp))
                if value.exp > 0
                else _raised(a / (a**2 + b**2), -b / (a**2 + b**2), -int(value.exp))
            )
        if isinstance(value, exp):
            a, b = self.parts(value.args[0], place)
            return exp(a) * cos(b), exp(a) * sin(b)
        raise place.error("of a complex number, only whole powers, exp, abs and the conjugate are read")

    def _name(self, node: Node) -> Expr:
        name = node.text
        if node.value is S.ImaginaryUnit or (name in self.units and not node.exact):
            return UNIT
        if name in self.scope.independent and name not in self._bound:
            if node.order:
                raise node.error(f"{name} is an independent variable, and has no derivative")
            return Symbol(name)
        if name not in self.fields or name in self._bound:
            return super()._name(node)
        real, imaginary = map(Symbol, parts_of(name))
        value = real + UNIT * imaginary if name in self.complex else Symbol(name)
        if node.order and len(set(node.marks)) > 1:
            raise node.error(f"write this mixed derivative with subscripts, as in {name}_tx")
        for _ in range(node.order):
            value = self._along(value, self._marked(node, "'" in node.marks), node)
        return value

    def _marked(self, place: Node, is_prime: bool) -> Symbol:
        """A dot is by the time. A prime is by the other variable, if there are two and the time is one."""
        variables, time = self.scope.independent, self.scope.time
        others = [x for x in variables if x != time]
        if time in variables and len(others) <= 1:
            return Symbol(others[0] if is_prime and others else time)
        if is_prime or time not in variables:
            raise place.error(f"ambiguous among {', '.join(variables)}: write this derivative with a subscript")
        return Symbol(time)

    def _call(self, node: Node) -> Expr:
        if node.text in self.fields and not self.scope.is_product(node):
            return self._name(replace(node, kind="name", args=()))
        return super()._call(node)

    def _product(self, node: Node) -> Expr:
        """ψ conj(ψ) is real, and may be the argument of a function."""
        value = super()._product(node)
        real, imaginary = self.parts(value, node)
        return real if imaginary == 0 else value

    def _function(self, node: Node) -> Expr:
        if node.text not in ("conj", "re", "im", "Abs") or node.args[1:]:
            return super()._function(node)
        real, imaginary = self.parts(self(node.args[0]), node)
        if node.text == "im" and imaginary == 0:
            raise node.error("this would be zero, since constants and functions are real here; write a + i*b for one")
        if node.text == "Abs":
            return arithmetic.function("Abs", [real], node) if imaginary == 0 else sqrt(real**2 + imaginary**2)
        return {"conj": real - UNIT * imaginary, "re": real, "im": imaginary}[node.text]

    def _power(self, node: Node) -> Expr:
        return _without_even_abs(super()._power(node))

    def _derivative(self, node: Node) -> Expr:
        operand, *variables = node.args
        value = self(operand)
        for variable in variables:
            by = self._marked(variable, "'" in variable.token.text) if variable.kind == "time" else self(variable)
            if by in self.jets.independent and by.name not in self._bound and not self._holds_fields_fixed(node, by):
                if not (node.exact or self.scope.varies(operand) or operand.names() & self.scope.applied):
                    raise operand.error(
                        "nothing here varies; list the fields in `coordinates`, and write * in a product"
                    )
                value = self._along(value, by, node)
            elif by.is_Symbol and (
                by.name in {*self._bound, *self.scope.variables, *self.scope.constants} or self.jets.jet(by)
            ):
                if operand.bare and operand.text not in self.scope.applied and not node.exact:
                    raise operand.error(
                        f'{operand.text} is not known to depend on {by}; declare functions = ["{operand.text}({by})"]'
                    )
                value = self._partial(value, by, node)
            elif isinstance(by, AppliedUndef | Derivative) and operand.text in self.scope.applied and value.has(by):
                value = self._partial(value, by, node)  # as SymPy writes F'(V(x))
            else:
                raise variable.error(
                    f"this is none of the variables {', '.join(self.scope.independent)}; list them all in `independent`"
                )
        return value

    def _holds_fields_fixed(self, node: Node, by: Symbol) -> bool:
        """diff(V(x, u), x) does, and diff(V(x, u(x, t)), x) does not."""
        operand = node.args[0]
        arguments = operand.args or getattr(self.scope.functions.get(operand.text), "args", ())
        if (
            operand.text not in self.scope.applied
            or node.text not in ("diff", "partial")
            or by.name not in {a.bare for a in arguments}
        ):
            return False
        fields = [n for a in arguments for n in a.walk() if n.text in self.fields]
        if fields and node.text == "partial":
            raise node.error(
                f"ambiguous: write (...)_{by} for the total derivative, or diff(..., {by}) for the partial one"
            )
        return bool(fields) and all(n.kind == "name" for n in fields)

    def _along(self, value: Expr, by: Symbol, node: Node) -> Expr:
        """The total derivative, within the limits on size."""
        held = self.jets.among(value.free_symbols)
        if any(len(jet.by) >= HIGHEST_ORDER for jet in held.values()):
            raise node.error(f"the order of a derivative is past the limit of {HIGHEST_ORDER}")
        terms = (self._partial(value, x, node) * self.jets.derivative(x, by) for x in held)
        total = arithmetic.total([self._partial(value, by, node), *terms], node)
        return total.replace(lambda x: x.is_Pow, _without_even_abs) if total.has(Abs) else total


def _without_even_abs(value: Expr) -> Expr:
    """|u|^2 would be read back as the modulus of a complex field."""
    is_even = value.is_Pow and isinstance(value.base, Abs) and value.exp.is_even
    return value.base.args[0] ** value.exp if is_even else value


def _product(factors: Sequence[tuple[Expr, Expr]]) -> tuple[Expr, Expr]:
    real, imaginary = S.One, S.Zero
    for a, b in factors:
        real, imaginary = real * a - imaginary * b, real * b + imaginary * a
    return real, _unless_zero(imaginary)


def _raised(a: Expr, b: Expr, n: int) -> tuple[Expr, Expr]:
    """The parts of (a + i b)^n."""
    terms = [(-1) ** (k // 2) * math.comb(n, k) * a ** (n - k) * b**k for k in range(n + 1)]
    return Add(*terms[::2]), Add(*terms[1::2])


def _unless_zero(value: Expr) -> Expr:
    return S.Zero if value.is_Add and arithmetic.vanishes(value) and expand(value) == 0 else value
