"""A positive-definite member of a space of solutions, by semidefinite programming, or a certificate that there is none.

Floating point only proposes. The member is an exact combination, and the certificate is checked exactly.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, product
from operator import matmul, mul

import numpy as np
import sympy as sp
from flint import fmpq
from sympy import Expr, Symbol

from helmholtz.algebra.domain import region
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, each, identity, nullspace, primitive, solve, sparse
from helmholtz.algebra.numeric import Floats, evaluator
from helmholtz.algebra.semidefinite import Programme, directions, vanishing_combination
from helmholtz.algebra.signs import conditions_for_positive, pivots
from helmholtz.algebra.tidy import tidy
from helmholtz.errors import Undecided
from helmholtz.inverse.choose import regular_members
from helmholtz.inverse.reasons import (
    ComplexEigenvalue,
    DefiniteAtSamples,
    DefiniteByPivots,
    DefinitenessOpen,
    NoneDefinite,
    TracesVanish,
)
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.problem import Options
from helmholtz.pde.box import Box, Ranges, assumed_positive, edges, regular_box
from helmholtz.pde.system import LinearPDE, Solution, combine, evaluate
from helmholtz.reason import Reason

SAMPLES = 2000  # points of the box at which positivity is tested
LARGEST_SPECTRUM = 8  # rows of a matrix whose eigenvalues are examined exactly
HALVINGS = 0, 3, 6  # of the default ranges, while no member is positive throughout


@dataclass(frozen=True)
class ComplexSpectrum:
    """A matrix M with an eigenvalue that is not real, although g M is symmetric for every g of the span.

    For a definite g, M would be self-adjoint. `minor` is a negative principal minor of Hermite's form tr(M^(i+j)).
    """

    matrix: Array
    minor: Element


@dataclass(frozen=True)
class VanishingTraces:
    """Semidefinite matrices Y_j, not all zero, with sum_j tr(Y_j g(point_j)) = 0 for every g of the span.

    For a definite g the sum would be positive. An empty point stands for any one point.
    """

    points: tuple[Mapping[Symbol, Expr], ...]
    matrices: tuple[Array, ...]

    def total(self, g: Array) -> Element:
        field = g.flat[0].field
        values = ({x: field(value) for x, value in point.items()} for point in self.points)
        return field.sum((y * g).sum().subs(at) for y, at in zip(self.matrices, values))

    def pivots(self) -> list[Element]:
        """The matrices are semidefinite where these are positive. Empty if they are not, or if they vanish."""
        diagonals = [pivots(y) for y in self.matrices]
        return [] if None in diagonals else [x for diagonal in diagonals for x in diagonal or ()]


@dataclass(frozen=True)
class Positivity:
    """`exists` is about the span alone, and False only for all values of the constants that `assume` allows.

    The member is definite, or the certificate semidefinite, wherever the `conditions` are positive.
    """

    exists: bool | None
    remark: Reason
    member: Solution | None = None
    certificate: VanishingTraces | ComplexSpectrum | None = None
    conditions: tuple[Element, ...] = ()
    box: Ranges | None = None  # where positivity was sampled, or where the certificate rules it out
    members: "Members | None" = None  # the span

    @property
    def proved(self) -> bool:
        return self.exists is not None and not self.conditions


def positive_member(pde: LinearPDE, basis: Sequence[Solution], space: EvolutionSpace, options: Options) -> Positivity:
    """A regular combination of `basis` at which the first invertible matrix is positive definite."""
    if not basis:
        return Positivity(None, DefinitenessOpen())
    members = Members(pde, basis, space, options)
    try:
        return replace(
            members.evident() or members.programmed() or Positivity(None, DefinitenessOpen()), members=members
        )
    except Undecided as why:
        return Positivity(None, DefinitenessOpen(why.reason))


@dataclass(frozen=True, eq=False)
class Members:
    pde: LinearPDE
    basis: Sequence[Solution]
    space: EvolutionSpace
    options: Options

    @cached_property
    def matrices(self) -> Array:
        return array(evaluate(self.pde.invertible[0], solution) for solution in self.basis)

    @cached_property
    def known(self) -> list[Element]:
        return [*assumed_positive(self.pde.field), *region(self.pde.field, self.matrices.flat)]

    @cached_property
    def symbols(self) -> list[Symbol]:
        """The variables and the constants that the matrices hold."""
        used = frozenset().union(*(x.symbols for x in self.matrices.flat))
        return [*(x for x in self.space.variables if x in used), *sorted(used - set(self.space.variables), key=str)]

    def evident(self) -> Positivity | None:
        """A member of the basis that is provably definite needs no programme."""
        for unit, sign in product(np.identity(len(self.basis), dtype=int).tolist(), (1, -1)):
            if (found := self._member([fmpq(sign * k) for k in unit], None)) and found.proved:
                return found
        return None

    def programmed(self) -> Positivity | None:
        values_at = evaluator(self.matrices, self.symbols)
        rng = np.random.default_rng(abs(self.options.seed))
        for halvings in HALVINGS if set(self.symbols) - set(self.options.box) else HALVINGS[:1]:
            box = regular_box(self.pde.field, self.symbols, self.matrices.flat, self.options.box, halvings)
            points = np.hstack([box.centre, box.test_points(SAMPLES if self.symbols else 0, rng)])
            programme = Programme(np.moveaxis(values_at(points), -1, 0))
            members = [self._member(w, box) for w in programme.roundings()]
            if found := min(filter(None, members), key=lambda m: len(m.conditions), default=None):
                return found
        found = self._refutation(box, points[:, programme.active], programme.duals)
        if found and found.proved and not found.box:
            return found
        return min(filter(None, (self._by_spectrum(), found)), key=lambda p: len(p.conditions), default=None)

    def confirms(self, found: Positivity) -> bool:
        """Tests its member or its certificate, without the programme that proposed it."""
        positive: list[Element] | None = None
        if found.member:
            diagonal = pivots(g := evaluate(self.pde.invertible[0], found.member))
            positive = diagonal if diagonal is not None and len(diagonal) == len(g) else None
        elif isinstance(certificate := found.certificate, ComplexSpectrum):
            m = certificate.matrix
            positive = None if any(np.any(g @ m - m.T @ g) for g in self.matrices) else [-certificate.minor]
        elif certificate and not any(certificate.total(g) for g in self.matrices):
            positive = certificate.pivots()
        conditions = conditions_for_positive(positive, self.known) if positive else None
        return conditions is not None and tuple(conditions) == found.conditions

    def _combination(self, weights: Sequence[fmpq | int]) -> Array:
        return sum((g * self.pde.field(w) for w, g in zip(weights, self.matrices) if w), self.matrices[0] * 0)

    def _member(self, weights: Sequence[fmpq], box: Box | None) -> Positivity | None:
        field = self.pde.field
        g = self._combination(weights)
        if (diagonal := pivots(g)) is None or len(diagonal) < len(g):
            return None
        member = combine((field(w), solution) for w, solution in zip(weights, self.basis) if w)
        if (conditions := conditions_for_positive(diagonal, self.known)) is None or not self.pde.is_regular_at(member):
            return None
        if not conditions:
            return Positivity(True, DefiniteByPivots(bool(self.known)), member)
        if box is None:
            return None
        sampled = DefiniteAtSamples(SAMPLES, edges(box.ranges), _inequalities(conditions))
        return Positivity(True, sampled, member, conditions=tuple(conditions), box=box.ranges)

    def _refutation(self, box: Box, points: Floats, duals: Floats) -> Positivity | None:
        """A certificate at a symbolic point if that holds everywhere; failing that, at points of the box."""
        variables = [x for x in box.symbols if x in self.space.variables]
        found = self._certified([{}], points[:, :1], duals.sum(axis=0, keepdims=True), None)
        if variables and not (found and found.proved):
            grid = np.round((points - box.centre) / box.radius * 16).astype(int)
            points = box.centre + box.radius * grid / 16
            points[len(variables) :] = box.centre[len(variables) :]
            exact = [
                {x: box.middle[x] + (box.ranges[x][1] - box.middle[x]) * k / 16 for x, k in zip(variables, column)}
                for column in grid.T.tolist()
            ]
            return self._certified(exact, points, duals, {x: box.ranges[x] for x in variables}) or found
        return found

    def _certified(
        self, exact: Sequence[Mapping[Symbol, Expr]], points: Floats, duals: Floats, box: Ranges | None
    ) -> Positivity | None:
        """Each Y_j is a sum of squares w w^T of rational directions, whose weights are solved for exactly."""
        field = self.pde.field
        values = np.moveaxis(evaluator(self.matrices, self.symbols)(points), -1, 0)
        for precision in 0, 2, 12, 1000, 10**6:
            rays = [
                (j, w) for j, y in enumerate(duals) if np.isfinite(values[j]).all() for w in directions(y, precision)
            ]
            if not (rays := vanishing_combination(rays, values)):
                continue
            at = {j: {x: field(value) for x, value in exact[j].items()} for j, _ in rays}
            forms = [[(array(w) @ g @ array(w)).subs(at[j]) for j, w in rays] for g in self.matrices]
            for weights, sign in product(nullspace(field, sparse(forms), len(rays)), (1, -1)):
                ys = {j: np.full(self.matrices.shape[1:], field.zero) for j in at}
                for (j, w), weight in zip(rays, primitive(weights) * sign):
                    ys[j] = ys[j] + each(field, np.outer(array(w), array(w))) * weight
                if found := self._by_traces(VanishingTraces(tuple(exact[j] for j in ys), tuple(ys.values())), box):
                    return found
        return None

    def _by_traces(self, certificate: VanishingTraces, box: Ranges | None) -> Positivity | None:
        if not (flat := certificate.pivots()) or not all(x.value() > 0 for x in flat):
            return None
        why = TracesVanish(len(certificate.points), _shown(certificate.matrices[0]), bool(box))
        return self._none(certificate, flat, box, why)

    def _by_spectrum(self) -> Positivity | None:
        """This covers the spans whose semidefinite members are irrational, so that no rational Y exists."""
        field, n = self.pde.field, self.matrices.shape[1]
        if n > LARGEST_SPECTRUM or (member := next(regular_members(self.pde, self.basis), None)) is None:
            return None
        for other in (*self.matrices[:n], self._combination([(k + 2) ** 2 for k in range(n)])):
            m = solve(evaluate(self.pde.invertible[0], member), other)
            if m is None or any(np.any(g @ m - m.T @ g) for g in self.matrices):
                continue
            traces = [power.trace() for power in accumulate([m] * (2 * n - 2), matmul, initial=identity(field, n))]
            minors = accumulate(pivots(array(traces[i : i + n] for i in range(n))) or (), mul)
            if minor := next((x for x in minors if x.value() < 0), None):
                return self._none(ComplexSpectrum(m, minor), [-minor], None, ComplexEigenvalue(_shown(m)))
        return None

    def _none(
        self,
        certificate: VanishingTraces | ComplexSpectrum,
        positive: list[Element],
        box: Ranges | None,
        why: TracesVanish | ComplexEigenvalue,
    ) -> Positivity | None:
        """What a certificate shows, given the elements that it needs to be positive."""
        if (conditions := conditions_for_positive(positive, self.known)) is None:
            return None
        has_constants = bool(set(self.symbols) - set(self.space.variables))
        claim = NoneDefinite(why, edges(box or {}), _inequalities(conditions), has_constants)
        return Positivity(None if conditions else False, claim, None, certificate, tuple(conditions), box)


def _inequalities(conditions: Sequence[Element]) -> tuple[sp.Basic, ...]:
    return tuple(sp.Gt(tidy(x), 0, evaluate=False) for x in conditions)


def _shown(matrix: Array) -> sp.ImmutableMatrix:
    return sp.ImmutableMatrix(each(tidy, matrix).tolist())
