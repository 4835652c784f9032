"""The verdict of `hamiltonize` on a `[candidate]`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from sympy import Basic, Expr, S, Symbol, Tuple

from helmholtz.algebra.tidy import tidy
from helmholtz.errors import InputError
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.candidate import (
    Residuals,
    bracket_residuals,
    density_residuals,
    flow_residuals,
    has_regular_lagrangian,
    lagrangian_residuals,
    momenta_of,
)
from helmholtz.hamiltonian.hamiltonization import canonical_momentum
from helmholtz.hamiltonian.phase import PhaseSpace
from helmholtz.hamiltonian.reduction import Reduction, reduction_of
from helmholtz.hamiltonian.scaling import reducing_multiplier
from helmholtz.inverse.own import with_own_lagrangian
from helmholtz.mechanics.problem import Candidate, Problem, dot, momentum
from helmholtz.mechanics.quasi import LagrangianSystem
from helmholtz.questions.any_motion import with_lagrangian
from helmholtz.questions.branches import Branch, branches_of, described
from helmholtz.questions.common import assumed_of_unknowns
from helmholtz.questions.echo import forward_view
from helmholtz.questions.legacy import Result, generic
from helmholtz.questions.quasi import formulas, shown, validity
from helmholtz.results.status import Status
from helmholtz.results.system import SystemView
from helmholtz.views.document import Block, Formula, Heading, Paragraph, sentence

GENERATES = "the bracket generates the motion and, divided by the multiplier if there is one, is Poisson"
PRESERVED = "the motion preserves the measure with this density"


@dataclass(frozen=True, kw_only=True)
class Judgement(Result):
    valid: bool
    reason: str
    residuals: Mapping[str, Expr]  # "f,g,h": a Jacobiator; "z_dot": a wrong rate; "E_x": an Euler-Lagrange expression
    reciprocal: bool = False  # whether it would pass with 1/N in the place of N
    opposite_gauge: bool = False  # whether it would pass with -B in the place of B, and with 1/N if `reciprocal`
    multiplier: Expr | None = None  # the N that was tested
    canonical_momenta: Mapping[str, Expr] = field(default_factory=dict)  # how a Hamiltonian's P_x were read
    branches: tuple[Branch, ...] | None = None  # where it is valid, if it has unknowns and is not valid for all

    @property
    def exit_status(self) -> int:
        return Status.ANSWERED if self.branches else super().exit_status

    def is_no(self) -> bool:
        return not (self.valid or self.branches)

    def document(self) -> Iterator[Block]:
        if self.branches:
            yield from described(self.branches)
            return
        yield Heading(f"Candidate: {'valid' if self.valid else 'not valid'}")
        yield sentence(self.reason)
        for key, value in self.residuals.items():
            if "," in key:
                yield Formula(f"Jac({key.replace(',', ', ')})", value)
            elif key.endswith("dot"):
                yield Formula(f"error({key})", value, "the candidate's rate less the true one")
            else:
                yield Formula(key, value, "should vanish")
        if self.canonical_momenta:
            yield Paragraph("The Hamiltonian was read in these momenta:")
            yield from formulas(self.canonical_momenta, "*")
            if self.multiplier is not None:
                yield Formula("N", self.multiplier, "d(tau) = N dt")
        if self.branches is not None:
            yield Paragraph("No values of its unknowns were found that mend it.")
        if not self.valid:
            yield from self._hints()

    def _hints(self) -> Iterator[Block]:
        if self.multiplier is None and set(self.residuals) != {"divergence"}:
            yield Paragraph("It was tested in the time t. If it belongs to a new time, give its `multiplier` too.")
        mends = {"the reciprocal of the multiplier": self.reciprocal, "the opposite gauge": self.opposite_gauge}
        if changes := [change for change, helps in mends.items() if helps]:
            convention = "Here d(tau) = N dt, the bracket is divided by N, and B is added to dq^dp."
            yield Paragraph(f"It would pass with {' and '.join(changes)}. {convention}")


def judge(problem: Problem, system: LagrangianSystem, candidate: Candidate) -> Judgement:
    if candidate == Candidate():
        raise InputError(
            "[candidate] is empty: give any of multiplier, gauge, bivector, hamiltonian, lagrangian, density"
        )
    names = _Names.of(problem, candidate)
    problem = replace(problem, parameters=tuple(c for c in problem.parameters if c not in names.momenta))
    has_lagrangian = candidate.lagrangian is not None
    has_bracket, has_density = _claims_bracket(candidate), candidate.density is not None
    reduction = _reduction(problem, system, names) if has_bracket or has_density else None
    system = reduction.phase.system if reduction else system
    if reduction and names.canonical and candidate.multiplier is None:
        candidate = replace(candidate, multiplier=_own_multiplier(reduction))

    def residuals(proposed: Candidate) -> Residuals:
        found = bracket_residuals(reduction, proposed, names.canonical) if reduction and has_bracket else {}
        found |= density_residuals(reduction, proposed) if reduction and has_density else {}
        return found | (lagrangian_residuals(system, proposed) if has_lagrangian else {})

    left, regular = residuals(candidate), not has_lagrangian or has_regular_lagrangian(system, candidate)
    variants = _variants(candidate) if left and regular else {}
    reciprocal, opposite = next((key for key, other in variants.items() if not residuals(other)), (False, False))
    faults = [] if regular else ["the Lagrangian is singular"]
    if left:
        faults.append("these components should vanish")
    elements = [*map(system.field, parts_of(candidate)), system.lagrangian, *system.rates]
    momenta = reduction.phase.momenta if reduction else ()

    def passes(proposed: Candidate) -> bool:
        return not residuals(proposed) and (not has_lagrangian or has_regular_lagrangian(system, proposed))

    return Judgement(
        system=forward_view(problem, system),
        valid=not faults,
        reason=", and ".join(faults) or "; ".join(_claims(candidate, reduction)),
        residuals=shown(left, (*system.free_velocities, *momenta)),
        branches=branches_of(problem, candidate, left, momenta, passes),
        reciprocal=reciprocal,
        opposite_gauge=opposite,
        multiplier=candidate.multiplier,
        canonical_momenta=shown(momenta_of(reduction, candidate, names.canonical), momenta) if reduction else {},
        assumptions=(*_genericity(problem, left), *validity(problem, elements)),
    )


def judge_flow(problem: Problem, view: SystemView, flow: VectorField, candidate: Candidate) -> Judgement:
    """For equations of first order."""
    has_bracket = bool(candidate.bivector) and candidate.hamiltonian is not None
    rest = replace(candidate, bivector={}, hamiltonian=None, multiplier=None) if has_bracket else candidate
    if replace(rest, density=None) != Candidate() or candidate == Candidate():
        raise InputError(
            "candidate: for first-order equations give a `bivector` with its `hamiltonian`, or a `density`"
        )
    z, elements = problem.coordinates, list(map(flow.field, parts_of(candidate)))
    if any(x.depends_on(problem.time, *map(dot, z)) for x in elements):
        raise InputError("candidate: it must be written in the variables, without their rates or the time")
    left = flow_residuals(flow, z, candidate)
    claims = [GENERATES] if has_bracket else []
    if candidate.density is not None:
        claims.append(PRESERVED)
    return Judgement(
        system=view,
        valid=not left,
        reason="these components should vanish" if left else "; ".join(claims),
        residuals=shown(left),
        multiplier=candidate.multiplier,
        branches=branches_of(problem, candidate, left, (), lambda proposed: not flow_residuals(flow, z, proposed)),
        assumptions=(*_genericity(problem, left), *validity(problem, [*elements, *(flow[x] for x in z)])),
    )


def posed_by_equations(problem: Problem) -> Problem:
    """With a Lagrangian in their place. If the candidate holds momenta, only the equations' own will do."""
    if not (momenta := _Names.of(problem, problem.candidate or Candidate()).momenta):
        return with_lagrangian(problem)
    try:
        return with_own_lagrangian(problem)
    except InputError as why:
        raise InputError(f"candidate: {min(momenta, key=str)} is a momentum, but {why}") from None


def _genericity(problem: Problem, residuals: Residuals) -> list[Basic | str]:
    return [*assumed_of_unknowns(problem), *generic(problem)] if residuals else []


def _claims_bracket(candidate: Candidate) -> bool:
    """A multiplier beside a Lagrangian only sets its time."""
    is_timed = candidate.multiplier is not None and candidate.lagrangian is None
    return bool(is_timed or candidate.gauge or candidate.bivector or candidate.hamiltonian is not None)


@dataclass(frozen=True)
class _Names:
    """The momenta that a candidate uses and the rest of the problem does not. The reader takes them for constants."""

    momenta: set[Symbol]  # each p_x and P_x
    canonical: set[Symbol]  # each P_x

    @classmethod
    def of(cls, problem: Problem, candidate: Candidate) -> "_Names":
        own = Tuple(*replace(problem, candidate=None, parameters=(), functions=()).expressions())
        used = Tuple(*parts_of(candidate), *(x for pair in (*candidate.bivector, *candidate.gauge) for x in pair))
        new, moving = used.free_symbols - own.free_symbols, (*problem.coordinates, *problem.velocities, *problem.frame)
        canonical = new & set(map(canonical_momentum, moving))
        if misplaced := canonical & Tuple(*parts_of(replace(candidate, hamiltonian=None))).free_symbols:
            raise InputError(f"candidate: {min(misplaced, key=str)} is a canonical momentum, for `hamiltonian` alone")
        return cls(canonical | (new & set(map(momentum, moving))), canonical)


def parts_of(candidate: Candidate | None) -> list[Expr]:
    if candidate is None:
        return []
    single = candidate.multiplier, candidate.hamiltonian, candidate.lagrangian, candidate.density
    return [x for x in (*single, *candidate.gauge.values(), *candidate.bivector.values()) if x is not None]


def _reduction(problem: Problem, system: LagrangianSystem, names: _Names) -> Reduction:
    """That of `hamiltonize`, unless it frees other coordinates and the candidate is in the momenta of `jacobiator`."""
    reduction = reduction_of(system, problem)
    if names.momenta - set(reduction.phase.momenta) and reduction.phase.system is not system:
        unreduced = PhaseSpace.of(system, problem.frame)
        if names.momenta <= set(unreduced.momenta):
            return Reduction(unreduced)
    return reduction


def _own_multiplier(reduction: Reduction) -> Expr | None:
    """The N that `hamiltonize` prints, through which it defines the canonical momenta."""
    found = reducing_multiplier(reduction.bracket, reduction.shape).function
    return None if found is None else tidy(found)


def _claims(candidate: Candidate, reduction: Reduction | None) -> Iterator[str]:
    if candidate.lagrangian is not None:
        yield "the Lagrangian is regular, and its motions include the nonholonomic ones"
    if candidate.density is not None:
        yield PRESERVED
    if reduction and _claims_bracket(candidate):
        removed = ", ".join(map(str, reduction.removed)) or "nothing"
        divided = " divided by the multiplier" if candidate.multiplier is not None else ""
        yield f"the bracket{divided} is Poisson, and generates the motion (with {removed} removed)"


def _variants(candidate: Candidate) -> dict[tuple[bool, bool], Candidate]:
    """The candidate in the other conventions of the literature, by whether N is inverted and whether B is negated."""
    variants = {}
    if candidate.gauge:
        variants[False, True] = replace(candidate, gauge={pair: -value for pair, value in candidate.gauge.items()})
    if candidate.multiplier is not None:
        for (_, opposite), variant in {(False, False): candidate, **variants}.items():
            variants[True, opposite] = replace(variant, multiplier=S.One / candidate.multiplier)
    return variants
