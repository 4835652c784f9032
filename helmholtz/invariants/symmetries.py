"""Point symmetries: fields Y on the time and the positions whose prolongation has [Y, X] = lambda X."""

from collections.abc import Mapping, Sequence
from typing import Any

from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.kinks import jumps
from helmholtz.algebra.matrices import array, constant_factor
from helmholtz.algebra.ring import closure
from helmholtz.geometry.tensors import VectorField, lie
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.pde import ansatz, trials
from helmholtz.pde.closed import Solutions
from helmholtz.pde.system import Linear, LinearPDE, Unknown

MOST_TRIALS = 1500
LARGEST_COUNTED, EFFORT = 4, 0.6  # the time and three positions take a third of a second, and four take several
DEFECT_WORK = 100  # for each term of the equations: every unknown, with its second derivatives
Symmetry = Mapping[Symbol, Element]  # its components that do not vanish


def point_symmetries(state: OnSheet, known: Sequence[Symmetry] = (), hints: Sequence[Element] = ()) -> list[Symmetry]:
    """Independent ones: the polynomials of low degree, those `known`, and the others that jets count.

    Without derivatives among the variables, every multiple of X is one. Then they are affine, and the time stays apart.
    """
    field, time = state.field, state.time
    prolonged = set(filter(state.system.jets.order, state.variables))
    base = tuple(x for x in state.variables if x not in prolonged)
    state.require_short_rates()
    field.spend(DEFECT_WORK * len(base) ** (3 if prolonged else 2))
    unknowns = {x: Unknown(f"xi_{x}", base if prolonged else (time,) if x == time else base[1:]) for x in base}
    general = _prolongation(state, {x: Linear.of(field, f) for x, f in unknowns.items()})
    pde = LinearPDE.of(field, state.variables, _defects(state, general), unknowns=unknowns.values())
    generators = [*map(field.generator, base)]
    generators += [g for g in state.generators if g.kind in ("sin", "cos", "exp") and g.symbols.isdisjoint(prolonged)]
    top = trials.highest_degree(generators, 2 if prolonged else 1, MOST_TRIALS // len(base))
    basis = ansatz.solve(pde, trials.polynomials(pde, trials.unit_seeds(pde), generators, top))
    basis = ansatz.independent(pde, [*basis, *({unknowns[x]: c for x, c in y.items()} for y in known)])
    if prolonged and len(base) <= LARGEST_COUNTED:
        with attempt("the count of symmetries"):
            further = Solutions(pde, basis, hints, EFFORT).closed_forms()
            basis += (s for s in further if not any(g.is_integral for c in s.values() for g in closure(c.generators)))
    found = [{x: s[f] for x, f in unknowns.items() if f in s} for s in basis]
    found = [y for y in found if keeps_walls(state, y)]
    return [{x: c / constant_factor(array(y.values()), state.variables) for x, c in y.items()} for y in found]


def lifted(state: OnSheet, symmetry: Symmetry) -> Symmetry:
    """With the components along the coordinates that relations were solved for."""
    along = VectorField(state.field, dict(symmetry))
    components = {**symmetry, **{x: along(value) for x, value in state.tied.items()}}
    order = state.whole.variables if state.tied else components
    return {x: state.restored(components[x]) for x in order if components.get(x)}


def is_symmetry(state: OnSheet, symmetry: Symmetry) -> bool:
    """For a field in all the variables as typed."""
    prolonged = _prolongation(state.whole, symmetry)
    defects = [*_defects(state.whole, prolonged), *map(prolonged, state.sheets.relations.functions)]
    return all(map(state.sheets.is_zero, defects)) and keeps_walls(state.whole, symmetry)


def _defects(state: OnSheet, prolonged: VectorField) -> list[Any]:
    pace, bracket = state.flow(prolonged[state.time]), lie(prolonged, state.flow)
    return [bracket[x] + pace * state.flow[x] for x in state.variables]


def keeps_walls(state: OnSheet, symmetry: Symmetry) -> bool:
    """The field must not jump, and must be tangent to a wall where a force does: its equations see each side alone."""
    if jumps(symmetry.values()):
        return False
    moved = ((wall, _prolongation(state, symmetry)(wall)) for wall in jumps(state.data))
    return all(not rate or any(k > 0 and f in (wall, -wall) for f, k in rate.factors()[1]) for wall, rate in moved)


def _prolongation(state: OnSheet, base: Mapping[Symbol, Any]) -> VectorField:
    jets = state.system.jets
    own = {x: base.get(x, state.field.zero) for x in state.variables if not jets.order(x)}
    return VectorField(
        state.field, jets.prolonged(own, filter(jets.order, state.variables), lambda f, _: state.flow(f))
    )


def independent(state: OnSheet, symmetries: Sequence[Symmetry]) -> list[int]:
    """The places of those that are not constant combinations of earlier ones."""
    vectors = [[symmetry.get(x, state.field.zero) for x in state.variables] for symmetry in symmetries]
    return ansatz.independent_places(state.variables, vectors)
