"""The free problem: a multiplier that meets the Helmholtz conditions (inverse-problem paper, section 4.1)."""

from collections.abc import Collection, Sequence

from helmholtz.algebra.matrices import Array
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.choose import normalised
from helmholtz.inverse.formulations.base import FOUND, OnMultiplier
from helmholtz.inverse.methods import Method, blocks, connection, darboux, polynomial
from helmholtz.inverse.multiplier import Conditions, helmholtz_conditions
from helmholtz.inverse.obstructions.decide import decide_free, is_unique
from helmholtz.inverse.obstructions.hierarchy import hierarchy_at_point
from helmholtz.inverse.question import Question
from helmholtz.inverse.recover import lagrangian_of
from helmholtz.inverse.shortlists import Shortlist
from helmholtz.inverse.shortlists.alternatives import Alternatives
from helmholtz.pde.system import Solution
from helmholtz.pde.verdict import EXACT, QUICK, THOROUGH, Decision

PLAIN = (
    Method("equations as typed", polynomial.rows_as_typed, finds_alternatives=True),
    Method("constants", polynomial.constants, finds_alternatives=True),
    Method("given factors", polynomial.given_factors, finds_alternatives=True),
)
METRIC = Method("metric", polynomial.metrics)
METRIC_BY_QUADRATURE = Method("metric by quadrature", connection.metrics)
HIGHER_METRIC = Method("metric of higher degree", polynomial.higher_metrics)
POLYNOMIAL = Method("polynomial", polynomial.in_everything, finds_alternatives=True)
GENERAL = (
    Method("last multiplier", darboux.last_multipliers),
    Method("missing variable", connection.without_a_variable),
    Method("invariant curves", darboux.over_invariant_curves),
    Method("finite type", connection.in_all_variables),
    Method("arc length", connection.arc_lengths),
    Method("Darboux powers", darboux.powers),
    Method("poles", polynomial.with_poles),
)


class Helmholtz(OnMultiplier):
    name = "the Helmholtz conditions"
    methods: Sequence[Method] = (
        *PLAIN,
        METRIC,
        METRIC_BY_QUADRATURE,
        HIGHER_METRIC,
        POLYNOMIAL,
        Method("uncoupled blocks", blocks.each_apart),
    )
    last_resorts: Sequence[Method] = GENERAL

    def conditions(self, g: Array) -> Conditions:
        return helmholtz_conditions(self.sode, g)

    def vanishing(self) -> Collection[tuple[int, int]]:
        if len(self.space.free) == 1:
            return ()
        return hierarchy_at_point(self.sode, self.multiplier, self.question.options.seed, effort=QUICK).vanishing

    def recover(self, solution: Solution, question: Question) -> Witness:
        dynamics = question.dynamics
        return Witness(normalised(dynamics, lagrangian_of(dynamics.sode, self.multiplier.at(solution))))

    def screen(self) -> Decision:
        return decide_free(self.question, effort=QUICK)

    def obstruct(self) -> Decision:
        return decide_free(self.question, effort=THOROUGH)

    def is_open(self, decision: Decision) -> bool:
        return decision.exists is not False and decision.freedom is None

    def confirmed(self, decision: Decision) -> Decision:
        if decision.exists:
            return decision
        if not is_unique(self.question):
            return Decision(True, FOUND, certificate=EXACT)
        reason = f"{FOUND}, and the algebraic conditions leave its multiplier unique up to a constant factor"
        return Decision(True, reason, freedom={"constants": 1}, certificate=EXACT)

    def shortlist(self) -> Shortlist:
        return Alternatives(self)
