"""First integrals of a Lagrangian system: Noether's, and the traces that two Lagrangians of one motion give."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from operator import matmul
from typing import Any

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.kinks import jumps
from helmholtz.algebra.matrices import Array, array, hessian, jacobian, modular_image, solve
from helmholtz.errors import Undecided
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.forms import exterior_derivative
from helmholtz.mechanics.lagrangian import cartan_one_form
from helmholtz.mechanics.sode import Sode
from helmholtz.pde import ansatz, trials
from helmholtz.pde.quadrature import potential
from helmholtz.pde.system import Linear, LinearPDE, Solution, Unknown

MOST_TRIALS = 700  # beyond this many, generators are of first degree unless a degree is asked for


@dataclass(frozen=True)
class Integral:
    """A function that is constant along the motion, and is not a constant."""

    value: Element
    origin: str
    generator: dict[Symbol, Element] | None = None  # of its symmetry: the components along t and each x


def noether_integrals(sode: Sode, lagrangian: Element, degree: int | None = None) -> list[Integral]:
    """The linearly independent integrals xi.p - tau E - f whose generator (tau, xi) is polynomial in t, in x and in
    the Lagrangian's sines and exponentials of them.

    Asking that they be conserved is Noether's condition for a free system, and stays right under constraints and
    external forces, where a symmetry need not give an integral.
    """
    space, field = sode.space, sode.field
    base = (space.time, *space.coordinates)
    components = {x: Unknown(f"xi_{x}", base) for x in base}
    theta = cartan_one_form(space, lagrangian)
    charge = sum((Linear.of(field, components[x]) * space.restrict(c) for x, c in theta.items()), Linear(field))
    gauge = Unknown("f", base)
    # Without constraints f follows by quadrature, whatever its form. With them it joins the ansatz.
    equations = [sode.flow(charge - Linear.of(field, gauge))] if space.psi else _exactness(space, sode.flow(charge))
    pde = LinearPDE(field, space.variables, (*components.values(), gauge), {str(k): e for k, e in enumerate(equations)})
    found = []
    for solution in ansatz.solve(pde, _trial_space(pde, lagrangian, gauge if space.psi else None, degree)):
        with suppress(Undecided):
            value = charge(solution)
            value -= solution.get(gauge, field.zero) if space.psi else potential(_as_one_form(space, sode.flow(value)))
            generator = {x: solution[f] for x, f in components.items() if f in solution}
            sign = -1 if space.time in generator else 1  # so that a shift of the time gives the energy itself
            found.append(Integral(value * sign, _kind(space, generator), generator))
    return _linearly_independent(space, [integral for integral in found if is_first_integral(sode, integral.value)])


def trace_integrals(sode: Sode, first: Element, second: Element) -> Iterator[Element]:
    """tr((g1^-1 g2)^k) for k = 1 to n, constants included, for two Lagrangians of one free system."""
    u = sode.space.velocities
    if (ratio := solve(hessian(first, u), hessian(second, u))) is not None:
        yield from (power.trace() for power in accumulate([ratio] * len(u), matmul))


def is_first_integral(sode: Sode, f: Element) -> bool:
    with suppress(Undecided):
        return not sode.flow(f) and not jumps([f]) and any(is_nonzero(f.diff(x)) for x in sode.space.variables)
    return False


def functional_rank(space: EvolutionSpace, functions: Sequence[Element]) -> int:
    """How many of them are functionally independent, at a generic point."""
    return modular_image(jacobian(functions, space.variables)).rank() if functions else 0


def _as_one_form(space: EvolutionSpace, rate: Any) -> dict[Symbol, Any]:
    """The df for which df/dt is this rate, if it is affine in the velocities."""
    slopes = [rate.diff(u) for u in space.velocities]
    rest = sum((slope * -space.field(u) for slope, u in zip(slopes, space.velocities)), rate)
    return dict(zip((space.time, *space.coordinates), [rest, *slopes]))


def _exactness(space: EvolutionSpace, rate: Linear) -> list[Any]:
    """The rate is the total derivative of a function of t and x."""
    form = _as_one_form(space, rate)
    affine = [form[x].diff(u) for a, x in enumerate(space.coordinates) for u in space.velocities[a:]]
    return [*filter(None, affine), *exterior_derivative(space.field, form, list(form)).values()]


def _trial_space(pde: LinearPDE, lagrangian: Element, gauge: Unknown | None, degree: int | None) -> trials.Ansatz:
    field, base = pde.field, pde.unknowns[0].variables
    used, velocities = trials.generators_in([lagrangian], base), set(pde.variables) - set(base)
    generators = list(map(field.generator, base))
    generators += [g for g in used if g.kind in ("sin", "cos", "exp") and g.symbols.isdisjoint(velocities)]
    if degree is None:
        degree = 2 if len(base) * trials.count_monomials(generators, 2) <= MOST_TRIALS else 1
    space = trials.polynomials(pde, [{f: field.one} for f in pde.unknowns[:-1]], generators, degree)
    return space + (trials.polynomials(pde, [{gauge: field.one}], generators, degree + 1) if gauge else [])


def _linearly_independent(space: EvolutionSpace, integrals: list[Integral]) -> list[Integral]:
    """Those that are not, up to a constant, combinations of earlier ones. Under constraints many generators agree."""
    f = Unknown("I", space.variables)
    solutions: list[Solution] = [{f: space.field.one}, *({f: integral.value} for integral in integrals)]
    kept = ansatz.independent(LinearPDE(space.field, space.variables, (f,), {}), solutions)
    return [integral for integral, solution in zip(integrals, solutions[1:]) if any(solution is s for s in kept)]


def _kind(space: EvolutionSpace, generator: dict[Symbol, Element]) -> str:
    """The usual name of an affine generator. In a cyclic angle, a translation is a rotation."""
    if not generator:
        return "integrable constraint"
    base = (space.time, *space.coordinates)
    slopes: Array = jacobian(array(generator.get(x, space.field.zero) for x in base), base)
    if any(slope.depends_on(*base) for slope in slopes.flat if slope):
        return "symmetry"
    if not slopes.any():
        if len(generator) > 1:
            return "translation"
        (x,) = generator
        return "time translation" if x == space.time else f"translation in {x}"
    if slopes[1:, 0].any() and not slopes[1:, 1:].any() and not slopes[0, 0]:
        return "boost"
    if not (slopes + slopes.T).any():
        return "rotation"
    diagonal = sum(map(bool, slopes.flat)) == sum(map(bool, slopes.diagonal()))
    return "scaling" if diagonal else "symmetry"
