"""`vakonomic`: the equations, their Hamiltonian and bracket, and how they compare with nonholonomic motion."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from helmholtz.algebra.arbitrary import partial
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import divisors
from helmholtz.claims.check import check
from helmholtz.claims.verified import Verified
from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.jets import dot
from helmholtz.hamiltonian.abnormal import Abnormals
from helmholtz.hamiltonian.claims import vakonomic as claims
from helmholtz.hamiltonian.claims.abnormal import AreAllAbnormal, IsAbnormal
from helmholtz.hamiltonian.comparison import Inclusion, nonholonomic_inclusion
from helmholtz.hamiltonian.singular import ConstraintAlgorithm
from helmholtz.hamiltonian.vakonomic import Vakonomic
from helmholtz.mechanics.construction import forward_system
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.system import System
from helmholtz.questions.echo import system_view
from helmholtz.reason import Reason
from helmholtz.results.bracket import Bracket
from helmholtz.results.vakonomic import (
    Abnormal,
    Comparing,
    Comparison,
    Extremals,
    NotCompared,
    NotIntegrated,
    SeekingAbnormal,
    Separation,
    Stabilising,
    VakonomicEquations,
)

if TYPE_CHECKING:
    from helmholtz.checks.trajectories import Trajectories

ABNORMAL_WORK = 1_000_000  # about a second
LONGEST = 50_000  # terms on the way to the Hamiltonian or the comparison, which are left out beyond that


def run(problem: Problem) -> Iterator[VakonomicEquations | Reason]:
    posed, vakonomic = _posed(problem)
    yield (answer := _equations(problem, vakonomic))
    if not vakonomic.flow:
        yield Stabilising()
        algorithm = ConstraintAlgorithm(vakonomic)
        parts = [check(claims.IsFinal(algorithm, final)) for final in algorithm.final_sets]
        grounds = parts or [check(claims.NoMotion(algorithm))]
        yield (answer := answer._with(*grounds, final_constraints=[Extremals(**part.statement) for part in parts]))
    elif hamiltonian := _hamiltonian(vakonomic):
        yield (answer := answer._with(hamiltonian, hamiltonian=hamiltonian.statement))
    yield SeekingAbnormal()
    yield (answer := _with_abnormal(posed, answer))
    if _has_nonholonomic_motion(vakonomic):
        multipliers = check(claims.with_multipliers(vakonomic))
        yield (answer := answer._with(multipliers, **multipliers.statement))
        if vakonomic.system.is_regular:
            yield Comparing()
            yield from _compared(problem, vakonomic, answer)


def both_motions(problem: Problem) -> Trajectories:
    """For a figure: the nonholonomic one, and the vakonomic one from the same start."""
    if not _has_nonholonomic_motion(vakonomic := _posed(problem)[1]):
        raise Undecided("there is no nonholonomic motion to compare with")
    return _paths(problem, vakonomic, _inclusion(vakonomic))


def _posed(problem: Problem) -> tuple[Problem, Vakonomic]:
    """Solved for y', z' = x^2 y' would lose Martinet's extremal at x = 0. So constant coefficients are tried too."""
    if problem.forces:
        raise InputError("vakonomic motion makes an action stationary, so it has no place for `forces`")
    system = forward_system(problem)
    if not (problem.dependent or problem.symmetry) and _has_poles(system):
        slopes = ((dot(x), partial(c, dot(x))) for x in problem.coordinates[::-1] for c in problem.constraints)
        plain = tuple(u for u, slope in slopes if slope != 0 and not slope.has(problem.time, *problem.moving))
        if plain and not _has_poles(other := forward_system(posed := replace(problem, dependent=plain))):
            return posed, Vakonomic(other)
    return problem, Vakonomic(system)


def _has_poles(system: System) -> bool:
    return any(f.depends_on(*system.space.variables) for f in divisors(system.space.psi.values()))


def _has_nonholonomic_motion(vakonomic: Vakonomic) -> bool:
    return bool(vakonomic.system.space.solved) and not vakonomic.system.space.controls


def _equations(problem: Problem, vakonomic: Vakonomic) -> VakonomicEquations:
    regularity, equations = check(claims.Regularity(vakonomic)), check(claims.equations(problem, vakonomic))
    fields = regularity.statement | equations.statement
    fields["bracket"] = Bracket(fields["bracket"], fields.pop("variables"), problem.moving)
    return VakonomicEquations(system=system_view(problem, vakonomic.system), **fields, _claims=(regularity, equations))


def _hamiltonian(vakonomic: Vakonomic) -> Verified[Any] | None:
    with attempt("the Hamiltonian"), vakonomic.field.limited(LONGEST):
        return check(claim) if (claim := claims.hamiltonian(vakonomic)) else None
    return None


def _with_abnormal(problem: Problem, answer: VakonomicEquations) -> VakonomicEquations:
    """In a field of their own, so that no sign that they take confines the normal motion."""
    abnormals = Abnormals(forward_system(problem))
    with attempt("the abnormal extremals"):
        with abnormals.field.working(ABNORMAL_WORK):
            whole = check(AreAllAbnormal(abnormals))
        parts = [check(IsAbnormal(abnormals, part)) for part in abnormals.parts]
        listed = tuple(sorted((Abnormal(**part.statement) for part in parts), key=lambda part: bool(part.degenerate)))
        return answer._with_parts(whole, *parts, abnormal=listed)
    return answer


def _compared(problem: Problem, vakonomic: Vakonomic, answer: VakonomicEquations) -> Iterator[VakonomicEquations]:
    """The exact answer, and then the numerical one where a start was given or cross-checks were asked for."""
    if inclusion := _inclusion(vakonomic):
        compared = check(claims.Compared(vakonomic, inclusion))
        yield (answer := answer._with(compared, nonholonomic=(exact := Comparison(**compared.statement))))
    else:
        yield (answer := answer._with(nonholonomic=(exact := Comparison(included=None, reason=NotCompared()))))
    if problem.initial or problem.options.cross_check:
        yield answer._with(nonholonomic=_integrated(problem, vakonomic, inclusion, exact))


def _integrated(problem: Problem, vakonomic: Vakonomic, inclusion: Inclusion | None, exact: Comparison) -> Comparison:
    try:
        paths = _paths(problem, vakonomic, inclusion)
    except Undecided as why:
        return replace(exact, reason=NotIntegrated(exact.reason, why.reason))
    end = float(paths.times[-1])
    return replace(
        exact, separation=Separation(start=paths.start, stand_ins=paths.stand_ins, until=end, distance=paths.distance)
    )


def _inclusion(vakonomic: Vakonomic) -> Inclusion | None:
    with attempt("the comparison with nonholonomic motion"), vakonomic.field.limited(LONGEST):
        return nonholonomic_inclusion(vakonomic)
    return None


def _paths(problem: Problem, vakonomic: Vakonomic, inclusion: Inclusion | None) -> Trajectories:
    from helmholtz.checks.trajectories import nonholonomic_and_vakonomic  # SciPy is slow to import

    return nonholonomic_and_vakonomic(vakonomic, problem, inclusion.multipliers if inclusion else {})
