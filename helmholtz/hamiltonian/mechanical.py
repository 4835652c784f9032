"""First-order equations that are those of a nonholonomic system, as papers print them in (gamma, M) or (gamma, omega).

The positions q move linearly in the speeds v, and an integral H is quadratic in them. With u = dH/dv and G = du/dv,
the motion is then that of an almost Poisson bracket: {q, v} = (dq'/dv) G^-1, and {v, v} is unique up to a gauge.
So the search for a gauge and a change of time applies, and needs no ansatz.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice, product

import numpy as np
from sympy import Dummy, Symbol

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elementary import local_sign
from helmholtz.algebra.elimination import branches
from helmholtz.algebra.matrices import array, constant_factor, each, gradient, hessian, inverse, jacobian
from helmholtz.algebra.relations import Relations
from helmholtz.geometry.bivector import Bivector
from helmholtz.geometry.flow import is_regular_on
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.gauge import gauged_structure, linearised
from helmholtz.hamiltonian.structure import Structure
from helmholtz.pde import modulo, trials
from helmholtz.pde.system import Linear, LinearPDE, Unknown
from helmholtz.pde.trials import degree_in

MOST_VARIABLES = 12  # whose subsets are all looked at
MOST_SPLITS = 12  # a heavy top is linear in gamma as well as in M
TOP_DEGREE, MOST_TRIALS, MOST_ON_RELATIONS = 4, 2500, 300  # of the coefficients of an energy
MOST_MIXTURES = 4  # solutions for the weights of the quadratic integrals
Speeds = tuple[Symbol, ...]


def splits(motion: VectorField) -> list[Speeds]:
    """Choices of speeds: their rates are at most quadratic in them, and those of the others linear.

    Those come first that have a quadratic term, and about as many speeds as positions.
    """
    z = tuple(motion.components)
    plain = [x for x in z if all(degree_in(rate, [x]) is not None for rate in motion.components.values())]
    if not plain or len(plain) > MOST_VARIABLES:
        return []
    generators, found = [*map(motion.field.generator, plain)], []
    exponents = {x: np.array(list(motion[x].collect(generators))) for x in z if motion[x]}
    for size in range(min(len(plain), len(z) - 1), 0, -1):
        for chosen in combinations(range(len(plain)), size):
            speeds = tuple(plain[k] for k in chosen)
            degrees = {x: rows[:, chosen].sum(axis=1).max() for x, rows in exponents.items()}
            if all(k <= 2 if x in speeds else k == 1 for x, k in degrees.items()) and degrees.keys() - set(speeds):
                found.append(((max(degrees.values()) < 2, abs(2 * size - len(z))), speeds))
    return [speeds for _, speeds in sorted(found, key=lambda pair: pair[0])[:MOST_SPLITS]]


def energies(motion: VectorField, speeds: Speeds, relations: Relations) -> Iterator[list[Element]]:
    """Ever more integrals that are quadratic in the speeds: polynomials, or those over a denominator of the rates."""
    field, z, rates = motion.field, tuple(motion.components), list(motion.components.values())
    h, positions, v = Unknown("H", z), [x for x in z if x not in speeds], [*map(motion.field, speeds)]
    pde = LinearPDE.of(field, z, [motion(Linear.of(field, h))], unknowns=[h])
    generators = trials.generators_in([*map(field, positions), *rates], positions)
    below = [f for f in divisors(rates) if f.depends_on(*positions)]
    fronts = [field.one, *(1 / f for f in below), *(f**-2 for f in below if f.size == 1)]
    monomials = [field.one, *v, *trials.products(v, 2)]
    most = (MOST_ON_RELATIONS if relations.functions else MOST_TRIALS) // len(monomials)
    for degree in range(trials.highest_degree(generators, TOP_DEGREE, most) + 1):
        for front in fronts:
            space = trials.polynomials(pde, [{h: m * front} for m in monomials], generators, degree)
            yield [s[h] for s in modulo.solve(pde, space, relations) if h in s]


def regular_energies(integrals: Sequence[Element], speeds: Speeds, relations: Relations) -> Iterator[Element]:
    """Each quadratic one, with the squares of the linear ones if it is singular without them."""
    squares = [f**2 / 2 for f in integrals if degree_in(f, speeds) == 1]
    for f in (f for f in integrals if degree_in(f, speeds) == 2):
        for energy in (f, f.field.sum([f, *squares])):
            if is_regular_on(hessian(energy, speeds), relations):
                yield energy
                break


def mixtures(motion: VectorField, speeds: Speeds, tried: Sequence[Element], relations: Relations) -> Iterator[Element]:
    """Energies that are combinations of these, with weights for which the first obstruction to a structure vanishes."""
    field, weights = motion.field, [Dummy("c") for _ in tried[1:]]
    general = tried[0] + field.dot(zip(map(field, weights), tried[1:]))
    bracket, found = almost_poisson(motion, speeds, general, relations), list[Element]()
    if obstruction := linearised(bracket, bracket.variables[: -len(speeds)], general).scaling.obstruction:
        with field.tentatively():
            loci = branches(field, trials.coefficients_in(obstruction.value, bracket.variables), weights)
            for locus, number in product(islice(loci, MOST_MIXTURES), (field.zero, field.one)):
                with suppress(ZeroDivisionError):
                    energy = general.subs(locus.values).subs(dict.fromkeys(weights, number))
                    found += [] if locus.residual or energy in found else [energy]
    yield from (f for f in found if is_regular_on(hessian(f, speeds), relations))


def almost_poisson(motion: VectorField, speeds: Speeds, energy: Element, relations: Relations) -> Bivector:
    """The positions come first. What {q, v} leaves of the rates of the speeds does no work: R . u = 0.

    By Euler's theorem on its linear and quadratic parts, R = (A(0)/2 + (A - A(0))/3) u, with A the curl of R by u.
    """
    field, q, u = motion.field, tuple(x for x in motion.components if x not in speeds), gradient(energy, speeds)
    cometric = each(relations.reduce, np.asarray(inverse(jacobian(u, speeds))))
    anchor = jacobian([motion[x] for x in q], speeds) @ cometric
    slopes = jacobian(array(motion[x] for x in speeds) + gradient(energy, q) @ anchor, speeds) @ cometric
    still = dict(zip(speeds, array(map(field, speeds)) - cometric @ u))
    curl = slopes - slopes.T
    twist = curl / 3 + each(lambda x: x.subs(still), curl) / 6
    matrix = np.block([[np.full((len(q), len(q)), field.zero), anchor], [-anchor.T, twist]])
    return Bivector(field, (*q, *speeds), each(relations.reduce, matrix), relations)


def structure_with(motion: VectorField, speeds: Speeds, energy: Element, relations: Relations) -> Structure | None:
    """In the order of the motion's variables, and with a positive kinetic energy."""
    field, z, bracket = motion.field, tuple(motion.components), almost_poisson(motion, speeds, energy, relations)
    if not Structure(bracket, energy, field.one).generates(motion):
        return None
    if not isinstance(found := gauged_structure(bracket, bracket.variables[: -len(speeds)], energy), Structure):
        return None
    scale = constant_factor(bracket.matrix[: -len(speeds)], z)
    scale *= local_sign(scale * energy.diff(speeds[0]).diff(speeds[0]) or field.one)
    entries = {pair: x / scale for pair, x in found.scaled.entries.items()}
    return Structure(Bivector.of(field, z, entries, relations), energy * scale, found.multiplier)
