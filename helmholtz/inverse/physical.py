"""Physical choices within a family of Lagrangians: a positive-definite member, or the sparsest one."""

from collections.abc import Sequence
from dataclasses import replace

from helmholtz.algebra.matrices import Array
from helmholtz.inverse.answer import Answer, Sentence, Witness
from helmholtz.inverse.choose import natural_scale
from helmholtz.inverse.convex import Positivity, positive_member
from helmholtz.inverse.sparsest import sparsest_member
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.lagrangian import restricted_hessian
from helmholtz.mechanics.problem import Options
from helmholtz.pde.system import Linear, LinearPDE, Solution, Unknown, evaluate


class Span:
    """The Lagrangians of an answer, each with its dissipation function, as the solutions of a linear problem."""

    def __init__(self, answer: Answer, dynamics: Dynamics) -> None:
        self.answer, self.dynamics = answer, dynamics
        space = dynamics.sode.space
        variables = space.unconstrained().variables
        self._unknowns = Unknown("L", variables), Unknown("D", variables)
        self._hessian: Array = restricted_hessian(space.unconstrained(), Linear.of(space.field, self._unknowns[0]))
        self.pde = LinearPDE(space.field, variables, self._unknowns, {}, (self._hessian,))
        self.basis = [self._solution(w) for w in (answer.family.parts() if answer.family else answer.witnesses)]

    def positive(self, options: Options) -> tuple[Answer, Positivity, str]:
        """The answer with a definite Lagrangian or with none, the finding, and the space that the finding is about."""
        space, remarks = self.dynamics.sode.space.unconstrained(), list[Sentence]()
        constant = [
            s for s in self.basis if not any(g.symbols & set(space.variables) for g in evaluate(self._hessian, s).flat)
        ]
        spaces = {"constant multipliers": constant} if constant else {}
        if len(constant) < len(self.basis):
            spaces["all multipliers found"] = self.basis
        findings = []
        for name, basis in spaces.items():
            found = positive_member(self.pde, basis, space, options)
            remarks.append((f"Space searched: {name}. ", *found.remark))
            if found.member and (witness := self._witness(found.member)):
                return self._with([witness], remarks), found, name
            if not found.member:
                findings.append((found, name))
        decided = [pair for pair in findings if pair[0].exists is False]
        found, name = (decided or findings or [(Positivity(None, ()), "all multipliers found")])[-1]
        return replace(self._with([], remarks), family=None), found, name

    def sparsest(self) -> Answer:
        member = sparsest_member(self.pde, self.basis)
        witness = self._witness(member) if member else None
        remark = "This is the sparsest regular member that an L1 objective found in the family."
        return self._with([witness], [(remark,)]) if witness else self.answer

    def _solution(self, witness: Witness) -> Solution:
        return {f: x for f, x in zip(self._unknowns, (witness.lagrangian, witness.dissipation)) if x}

    def _witness(self, member: Solution) -> Witness | None:
        lagrangian, dissipation = (member.get(f) for f in self._unknowns)
        if lagrangian is None:
            return None
        natural = natural_scale(self.dynamics, lagrangian)
        scale = natural if natural.number and natural.number > 0 and self.dynamics.forces is None else 1
        witness = Witness(lagrangian * scale, dissipation and dissipation * scale)
        return witness if witness.holds_for(self.dynamics) else None

    def _with(self, witnesses: Sequence[Witness], remarks: Sequence[Sentence]) -> Answer:
        """The old remarks go, since they may speak of the old witnesses."""
        return replace(self.answer, witnesses=tuple(witnesses), remarks=tuple(remarks))
