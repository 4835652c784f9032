"""What to show of a space of multipliers: simple regular members, scaled and ordered as a physicist would."""

from collections.abc import Iterator, Sequence
from itertools import chain, filterfalse, islice
from random import Random
from typing import Any, NamedTuple

import numpy as np
from flint import nmod_mat
from sympy import Expr

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import local_sign
from helmholtz.algebra.matrices import (
    Array,
    array,
    constant_factor,
    depends_on,
    each,
    each_nonzero,
    modular_image,
    nonzeros,
    sparse,
)
from helmholtz.algebra.sampling import Sample
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import discontinuities, restricted_hessian
from helmholtz.mechanics.system import System
from helmholtz.pde.ansatz import independent
from helmholtz.pde.system import LinearPDE, Solution, combine, evaluate

LARGEST_MASS = 99  # of whole numbers that are the masses' ratios; beyond it they are decimals without their points
HIGHEST_POWER = 5  # in the weights 1, 2^e, 3^e, ..., which are tried before random ones
GENERIC_BITS = 48  # of random weights: a regular span of n rows passes for singular with a chance of n/2^48
SAMPLES = 200  # of the constants, at which a Hessian is looked at


def regular_members(pde: LinearPDE, basis: Sequence[Solution]) -> Iterator[Solution]:
    """Independent regular combinations with small integer weights; early members of the basis are preferred.

    If the span has a regular member at all, these span it.
    """
    if not basis:
        return
    field, count = pde.field, len(basis)
    matrices = [[evaluate(forms, solution) for solution in basis] for forms in pde.invertible]
    signs = [orientation(matrix) for matrix in matrices[0]]
    images = [_modular_images([m * sign for m, sign in zip(row, signs)]) for row in matrices]

    def defect(weights: dict[int, int]) -> int:
        sums = (sum((row[k] * w for k, w in weights.items()), row[0] * 0) for row in images)
        return sum(total.nrows() - total.rank() for total in sums)

    def completed(weights: dict[int, int]) -> dict[int, int]:
        """With those members added that raise the rank, less those that later ones made needless."""
        given = set(weights)
        for k in range(count):
            if k not in weights and (missing := defect(weights)) and defect(weights | {k: 1}) < missing:
                weights = weights | {k: 1}
        for k in sorted(weights.keys() - given):
            if not defect(fewer := {j: w for j, w in weights.items() if j != k}):
                weights = fewer
        return weights

    def drawn(bits: int) -> dict[int, int]:
        rng = Random(bits)
        return {k: rng.randint(1, 2**bits) for k in range(count)}

    def shifted(weights: dict[int, int], k: int) -> Iterator[dict[int, int]]:
        """One regular member on the line along member k. On it the determinants have no more zeros than rows."""
        steps = chain([1, -2], range(2, 2 + sum(row[0].nrows() for row in images)))
        return islice(filterfalse(defect, (weights | {k: weights.get(k, 0) + w} for w in steps)), 1)

    if defect(first := completed({})):
        if defect(drawn(GENERIC_BITS)):
            return
        powers = ({k: (k + 1) ** e for k in range(count)} for e in range(HIGHEST_POWER + 1))
        first = next(filterfalse(defect, chain(powers, map(drawn, range(1, GENERIC_BITS + 1)))))
    shown: list[Solution] = []
    for k in (None, *range(count)):
        for weights in [first] if k is None else chain([completed({k: 1})], shifted(first, k)):
            if len(shown) < count and not defect(weights):
                member = combine((field(w * signs[j]), basis[j]) for j, w in weights.items())
                if len(independent(pde, [*shown, member])) > len(shown) and pde.is_regular_at(member):
                    shown.append(member)
                    yield member
                    break


def normalised(system: System, lagrangian: Element) -> Element:
    return lagrangian * natural_scale(system, lagrangian)


def natural_scale(system: System, lagrangian: Element) -> Element:
    """The constant that gives the kinetic term its mass as typed or, failing that, no constant factor at all."""
    space, mass = system.space, system.mass
    g = restricted_hessian(space, lagrangian)
    if not nonzeros(g):
        return space.field.one
    scale = None if space.psi and is_unit(mass) else typed_scale(space, beside_mass(system, g), mass)
    if scale is None:
        scale = _without_factor(system, lagrangian, g)
    elif len({orientation(array([[x]])) for x in g.diagonal() if x}) > 1 and _are_equal(_times(g, scale), mass):
        return scale  # no sign makes it positive, so the one that was typed stays
    return scale * orientation(_times(g, scale))


def _times(g: Array, scale: Element) -> Array:
    return each_nonzero(lambda x: x * scale, g)


def _are_equal(g: Array, mass: Array) -> bool:
    return g.shape == mass.shape and nonzeros(g) == nonzeros(mass)


def typed_scale(space: EvolutionSpace, g: Array, mass: Array) -> Element | None:
    """Up to its sign, the constant that makes the rows of g the typed ones, if they are multiples of those."""
    if not (ratios := _row_ratios(g, mass)):
        return None
    first, variables = next(iter(ratios.values())), space.unconstrained().variables
    if _is_constant(space, first) and all(r in (first, -first) for r in ratios.values()):
        return 1 / first
    if not (typed := [r for a, r in ratios.items() if not is_unit(mass[a])]):
        return None
    # Some equations were divided by something. The first that has a mass keeps its numbers.
    scale = 1 / constant_factor(array(ratios.values()), variables)
    return scale / constant_factor(array([typed[0] * scale]), variables).factors()[0]


def _without_factor(system: System, lagrangian: Element, g: Array) -> Element:
    space, variables = system.space, system.space.unconstrained().variables
    scale = 1 / constant_factor(g, variables)
    if depends_on(g, space.velocities):
        # Integrating powers of the velocities leaves factors such as 1/(a*(a - 1)), which no one would keep.
        factors = constant_factor(array([lagrangian * scale]), variables).factors()[1]
        scale /= space.field.product(f**k for f, k in factors)
    # A mass that the equations were divided by goes back in front of the kinetic term.
    divisors = {f for force in system.flow.data for f in force.denominator}
    for factor, power in (lagrangian * scale).denominator.items():
        if factor in divisors and len(factor.poly) == 1 and _is_constant(space, Element(space.field, factor.poly)):
            scale *= Element(space.field, factor.poly) ** power
    first = next(filter(None, chain(g.diagonal(), g.flat))) * scale
    number = max(map(abs, first.numerator.coeffs()))
    return scale / number if number > LARGEST_MASS else scale


def masses_as_typed(mass: Array) -> list[Array]:
    """The symmetric matrices that equations with this mass matrix may mean, whichever side each was typed on.

    First the one whose coupled blocks each start with a positive mass; then the matrix itself, if that is another.
    """
    signs = upright_signs(mass)
    upright = mass * array(signs)[:, None] if min(signs, default=1) < 0 else mass
    return [m for m in ([mass] if upright is mass else [upright, mass]) if not np.any(m - m.T)]


def upright_signs(mass: Array) -> list[int]:
    """One for each row, so that the rows agree on their shared entries and each block starts with a positive mass."""
    signs, rows = dict[int, int](), sparse(mass)
    for start in (a for a in range(len(mass)) if a not in signs):
        signs[start], pending = orientation(array([[mass[start, start]]])), [start]
        while pending:
            a = pending.pop()
            for b in (b for b in rows[a] if b not in signs):
                signs[b] = signs[a] if mass[a, b] == mass[b, a] else -signs[a]
                pending.append(b)
    return [signs[a] for a in range(len(mass))]


def beside_mass(system: System, g: Array) -> Array:
    """What corresponds to the mass matrix: the Hessian or, with equations for the free coordinates, the k-matrix."""
    along = system.space.displacements if g.shape != system.mass.shape else None
    return g if along is None else along @ g @ along.T


def is_unit(mass: Array) -> bool:
    """Whether these rows are those of equations that are solved for the accelerations."""
    entries = list(nonzeros(mass).values())
    return len(entries) == len(np.atleast_2d(mass)) and all(x.number in (1, -1) for x in entries)


class Rank(NamedTuple):
    """Of a Lagrangian, the worst fault first. Smaller is more physical."""

    jumps: bool
    is_not_as_written: bool  # its Euler-Lagrange equations are not the typed ones, up to their signs
    is_not_quadratic: bool
    holds_time: bool
    hessian_holds_time: bool
    is_indefinite: bool
    holds_integral: bool
    is_not_as_typed: bool
    hessian_terms: int
    terms: int

    @property
    def of_kind(self) -> tuple[bool, ...]:
        return self.jumps, self.is_not_quadratic, self.holds_time, self.is_indefinite


def rank(space: EvolutionSpace, lagrangian: Element, mass: Array | None = None) -> Rank:
    g = restricted_hessian(space, lagrangian)
    return Rank(
        bool(discontinuities(space, lagrangian)),
        mass is None or all(m.shape != g.shape or np.any(g - m) for m in masses_as_typed(mass)),
        any(entry.depends_on(*space.velocities) for entry in g.flat if entry),
        lagrangian.depends_on(space.time),
        any(entry.depends_on(space.time) for entry in g.flat if entry),
        not is_locally_positive(g),
        any(generator.is_integral for generator in lagrangian.generators),
        mass is None or _ratio(g, mass) is None,
        sum(entry.size for entry in g.flat),
        lagrangian.size,
    )


def is_locally_positive(g: Array) -> bool:
    """Positive definite at the field's real point. It orders the answers and is never reported."""
    values = each(lambda entry: float(entry.value()) if entry else 0.0, g).astype(float)
    return bool(np.isfinite(values).all() and np.linalg.eigvalsh(values).min() > 0)


def stays_definite(space: EvolutionSpace, lagrangian: Element) -> bool:
    """Whether no sampled constants, large or small, give positive masses on the constraints and others off them."""
    g, anchor, rng = restricted_hessian(space, lagrangian), space.field.anchor, np.random.default_rng(0)
    variables = space.unconstrained().variables

    def leaf(x: Expr) -> Any:
        return float(anchor[x]) * (1 if x in variables else 10 ** rng.uniform(-2, 2, SAMPLES))

    def at(matrix: Array) -> Any:
        values = [np.broadcast_to(sample(x.expr()), SAMPLES) for x in matrix.flat]
        return np.nan_to_num(np.transpose(values), posinf=0, neginf=0).reshape(SAMPLES, *matrix.shape)

    sample = Sample(leaf)
    whole, along = at(g), at(space.displacements)
    inner, outer = np.linalg.eigvalsh(along @ whole @ along.transpose(0, 2, 1)), np.linalg.eigvalsh(whole)
    return not np.any((inner[:, 0] > 0) & (outer[:, 0] < -1e-12 * outer[:, -1]))


def _modular_images(matrices: list[Array]) -> list[nmod_mat]:
    """The matrices at one and the same point modulo a prime."""
    image, n = modular_image(np.vstack(matrices)), len(matrices[0])
    rows = image.tolist()
    return [nmod_mat(rows[k * n : (k + 1) * n], image.modulus()) for k in range(len(matrices))]


def orientation(g: Array) -> int:
    """The sign of the first non-zero entry, the diagonal first."""
    with attempt("the sign of a mass"):
        return next((local_sign(entry) for entry in chain(g.diagonal(), g.flat) if entry), 1)
    return 1


def _ratio(g: Array, mass: Array) -> Element | None:
    if g.shape != mass.shape or any(bool(a) != bool(b) for a, b in zip(g.flat, mass.flat)):
        return None
    pairs = [(a, b) for a, b in zip(g.flat, mass.flat) if a]
    ratio = pairs[0][0] / pairs[0][1]
    return ratio if all(a == b * ratio for a, b in pairs) else None


def _row_ratios(g: Array, mass: Array) -> dict[int, Element]:
    """For rows of the mass matrix, the multiples of them that are the non-zero rows of g. Empty if one is no such."""
    by_pattern: dict[tuple[int, ...], list[int]] = {}
    for a, typed in enumerate(sparse(mass)):
        by_pattern.setdefault(tuple(typed), []).append(a)
    ratios: dict[int, Element] = {}
    for row in filter(None, sparse(g)) if g.shape[1] == mass.shape[1] else ():
        alike, entries = (a for a in by_pattern.get(tuple(row), ()) if a not in ratios), array(row.values())
        if not (found := next(((a, r) for a in alike if (r := _ratio(entries, mass[a, list(row)]))), None)):
            return {}
        ratios[found[0]] = found[1]
    return ratios


def _is_constant(space: EvolutionSpace, x: Element) -> bool:
    return x.symbols.isdisjoint(space.unconstrained().variables)
