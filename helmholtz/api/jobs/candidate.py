"""The verdict of `hamiltonize` on a `[candidate]`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from sympy import Expr, S

from helmholtz.api.jobs.common import generic
from helmholtz.api.jobs.quasi import forward_view, shown, validity
from helmholtz.api.result import Result
from helmholtz.brackets.candidate import Residuals, bracket_residuals, has_regular_lagrangian, lagrangian_residuals
from helmholtz.brackets.reduction import reduction_of
from helmholtz.errors import InputError
from helmholtz.formats.document import Block, Formula, Heading, Paragraph
from helmholtz.mechanics.problem import Candidate, Problem
from helmholtz.mechanics.quasi import LagrangianSystem


@dataclass(frozen=True, kw_only=True)
class Judgement(Result):
    valid: bool
    reason: str
    residuals: Mapping[str, Expr]  # "f,g,h": a Jacobiator; "z_dot": a wrong rate; "E_x": an Euler-Lagrange expression
    reciprocal: bool = False  # whether it would pass with 1/N in the place of N
    opposite_gauge: bool = False  # whether it would pass with -B in the place of B, and with 1/N if `reciprocal`

    def document(self) -> Iterator[Block]:
        yield Heading(f"Candidate: {'valid' if self.valid else 'not valid'}")
        yield Paragraph(f"{self.reason[0].upper()}{self.reason[1:]}.")
        for key, value in self.residuals.items():
            if "," in key:
                yield Formula(f"Jac({key.replace(',', ', ')})", value)
            elif key.endswith("dot"):
                yield Formula(f"error({key})", value, "the candidate's rate less the true one")
            else:
                yield Formula(key, value, "should vanish")
        changes = ["the reciprocal of the multiplier"] * self.reciprocal + ["the opposite gauge"] * self.opposite_gauge
        if changes:
            convention = "Here d(tau) = N dt, the bracket is divided by N, and B is added to dq^dp."
            yield Paragraph(f"It would pass with {' and '.join(changes)}. {convention}")


def judge(problem: Problem, system: LagrangianSystem, candidate: Candidate) -> Judgement:
    if candidate == Candidate():
        raise InputError("[candidate] is empty: give any of multiplier, gauge, bivector, hamiltonian, lagrangian")
    has_lagrangian = candidate.lagrangian is not None
    has_bracket = bool(not has_lagrangian or candidate.gauge or candidate.bivector or candidate.hamiltonian is not None)
    reduction = reduction_of(system, problem) if has_bracket else None
    system = reduction.phase.system if reduction else system

    def residuals(proposed: Candidate) -> Residuals:
        found = bracket_residuals(reduction, proposed) if reduction else {}
        return found | (lagrangian_residuals(system, proposed) if has_lagrangian else {})

    left, regular = residuals(candidate), not has_lagrangian or has_regular_lagrangian(system, candidate)
    variants = _variants(candidate) if left and regular else {}
    reciprocal, opposite = next((key for key, other in variants.items() if not residuals(other)), (False, False))
    claims = ["the Lagrangian is regular, and its motions include the nonholonomic ones"] * has_lagrangian
    if reduction:
        removed = ", ".join(map(str, reduction.removed)) or "nothing"
        divided = " divided by the multiplier" * (candidate.multiplier is not None)
        claims.append(f"the bracket{divided} is Poisson, and generates the motion (with {removed} removed)")
    faults = ["the Lagrangian is singular"] * (not regular) + ["these components should vanish"] * bool(left)
    stated = [candidate.multiplier, candidate.hamiltonian, candidate.lagrangian, *candidate.gauge.values()]
    elements = [system.field(x) for x in (*stated, *candidate.bivector.values(), system.lagrangian) if x is not None]
    return Judgement(
        system=forward_view(problem, system),
        valid=not faults,
        reason=", and ".join(faults) or "; ".join(claims),
        residuals=shown(left, (*system.free, *(reduction.phase.momenta if reduction else ()))),
        reciprocal=reciprocal,
        opposite_gauge=opposite,
        assumptions=(*(generic(problem) if left else ()), *validity(problem, [*elements, *system.velocities])),
    )


def _variants(candidate: Candidate) -> dict[tuple[bool, bool], Candidate]:
    """The candidate in the other conventions of the literature, by whether N is inverted and whether B is negated."""
    variants = {}
    if candidate.gauge:
        variants[False, True] = replace(candidate, gauge={pair: -value for pair, value in candidate.gauge.items()})
    if candidate.multiplier is not None:
        for (_, opposite), variant in {(False, False): candidate, **variants}.items():
            variants[True, opposite] = replace(variant, multiplier=S.One / candidate.multiplier)
    return variants
