"""The inputs u of equations M q'' = f + B(q) u: what a controller or a motor supplies."""

from collections.abc import Iterable, Sequence

from sympy import Derivative, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, hessian, jacobian
from helmholtz.algebra.pieces import Pieces
from helmholtz.algebra.ring import Generator, closure
from helmholtz.mechanics.arguments import constants_in, signals_in
from helmholtz.mechanics.conventions import FORCE, INPUT
from helmholtz.mechanics.system import System


def inputs_of(system: System, lagrangian: Element | None = None) -> list[Generator]:
    """Arbitrary functions of the time, and constants that are named as forces are or stand in the known `forces` only.

    Each enters the forces linearly and nothing else. The k(t) of k(t)*x is a stiffness, and no input.
    """
    space, forcing = system.space, [Pieces.of(f) for f in system.flow.forcing]
    terms = [x for f in forcing for x in f.terms]
    masses = [] if system.flow.mass is None else list(system.flow.mass.flat)
    hidden = _hidden(terms) | set(closure(g for x in (*masses, *space.solved.values()) for g in x.generators))
    held = dict.fromkeys(g for x in terms for g in x.generators if g not in hidden)
    candidates = [g for g in held if _is_signal(system, g) or _is_named(system, g)]
    found = []
    for g in candidates:
        if all(max(x.collect([g])) <= (1,) for x in terms):
            column = array(space.field.sum(coefficient(x, g) for x in f.terms) for f in forcing)
            if _is_column(system, g, column, candidates) and (
                g.kind != "symbol" or _is_direct(system, column, lagrangian)
            ):
                found.append(g)
    return found


def in_order_of_arguments(inputs: Sequence[Generator], parameters: Sequence[Symbol], time: Symbol) -> list[Generator]:
    """As `motion` and code take them, so that one vector u serves both those and B u."""
    by_formula = {g.expr: g for g in inputs}
    order = *constants_in(by_formula, [time], parameters), *signals_in(by_formula, time)
    return [by_formula[u] for u in order]


def signals_of(system: System) -> list[Generator]:
    """All arbitrary functions of the time in the forces, however they enter."""
    return [g for g in _in_forces(system) if _is_signal(system, g)]


def saturated_inputs(system: System) -> list[Generator]:
    """The functions of the time, and the constants named as inputs, in a `max` or an `abs` that holds no state."""
    walls = (g for g in _in_forces(system) if g.kind == "sign" and g.symbols.isdisjoint(system.space.variables[1:]))
    return [g for g in closure(walls) if _is_signal(system, g) or _is_named(system, g)]


def _in_forces(system: System) -> Iterable[Generator]:
    return closure(g for f in system.flow.forcing for x in Pieces.of(f).terms for g in x.generators)


def is_named_as_a_force(g: Generator) -> bool:
    return FORCE.fullmatch(getattr(g.expr, "name", "")) is not None


def coefficient(x: Element, g: Generator) -> Element:
    return x.collect([g]).get((1,), x.field.zero)


def without(x: Element, generators: Sequence[Generator]) -> Element:
    """With those set to zero that it is a polynomial in."""
    hidden = _hidden([x])
    plain = [g for g in generators if g not in hidden]
    return x.collect(plain).get((0,) * len(plain), x.field.zero) if plain else x


def _hidden(elements: Iterable[Element]) -> set[Generator]:
    """The generators in a denominator, or inside another."""
    elements = list(elements)
    inner = (h for x in elements for g in x.generators for argument in g.arguments for h in argument.generators)
    return set(closure([*inner, *(g for x in elements for factor in x.denominator for g in factor.generators)]))


def _is_signal(system: System, g: Generator) -> bool:
    function = g.expr.expr if isinstance(g.expr, Derivative) else g.expr
    return isinstance(function, AppliedUndef) and function.args == (system.space.time,)


def _is_named(system: System, g: Generator) -> bool:
    if g.kind != "symbol" or g.expr in system.field.variables:
        return False
    is_a_force = system.forces is not None and any(force == g.element for force in system.forces)
    return is_a_force or INPUT.fullmatch(g.expr.name) is not None


def _is_column(system: System, g: Generator, column: Array, others: Sequence[Generator]) -> bool:
    space, entries = system.space, list(filter(None, column))
    if not entries or any(x.depends_on(*space.velocities) or set(x.generators) & set(others) for x in entries):
        return False
    if g.kind == "symbol":
        return not any(x.depends_on(space.time) for x in entries)
    slopes = jacobian(column, space.free)
    is_spring = (slopes == slopes.T).all() and (slopes @ array(map(space.field, space.free)) == column).all()
    return not is_spring


def _is_direct(system: System, column: Array, lagrangian: Element | None) -> bool:
    """The F of F*sin(x) is a parameter. Solved equations get their masses back from the Lagrangian."""
    space, mass, columns = system.space, system.flow.mass, [column]
    if lagrangian and not space.psi and (mass is None or not any(x.depends_on(*space.coordinates) for x in mass.flat)):
        columns.append(hessian(lagrangian, space.velocities) @ column)
    return any(x and not x.depends_on(*space.coordinates) for entries in columns for x in entries)
