"""The verdict of `hamiltonize` on a `[candidate]`."""

from dataclasses import replace

from helmholtz.claims.check import check
from helmholtz.hamiltonian.branches import Unknowns
from helmholtz.hamiltonian.claims.candidate import Judged, Mends, stated
from helmholtz.hamiltonian.proposal import Proposal
from helmholtz.mechanics.members import is_excluded
from helmholtz.results.candidate import Branch, Judgement, OpenBranch
from helmholtz.results.system import SystemView


def judgement(view: SystemView, proposal: Proposal) -> Judgement:
    verdict = check(judged := Judged(proposal))
    answer = Judgement(system=view, **verdict.statement, _claims=(verdict,))
    if not judged.residuals or (unknowns := Unknowns.of(proposal)) is None:
        return answer
    claims = (Mends(judged, case) for case in unknowns.conditions(list(judged.residuals.values())))
    allowed = [claim for claim in claims if not is_excluded(proposal.problem, claim.values)]
    proved = [check(claim) for claim in allowed if claim.holds()]
    undecided = [check(stated(claim.case)) for claim in allowed if claim.verdict is None]
    return replace(
        answer,
        branches=tuple(Branch(**found.statement) for found in proved),
        open_branches=tuple(OpenBranch(**found.statement) for found in undecided),
        _claims=(verdict, *proved, *undecided),
    )
