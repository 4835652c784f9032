"""Whether there is a change of time, and an invariant measure, as a question about the members of a family.

Frobenius' test is run on each locus. Its answer holds wherever no pivot vanishes identically, nor its obstruction.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from helmholtz.algebra.element import Element
from helmholtz.algebra.locus import Locus, ParameterSpace
from helmholtz.algebra.relations import Relations
from helmholtz.errors import Undecided
from helmholtz.geometry.bivector import Bivector
from helmholtz.hamiltonian.reduction import ByInvariants, Reduction
from helmholtz.hamiltonian.scaling import Scaling, invariant_density, reducing_multiplier
from helmholtz.pde.bases import within
from helmholtz.pde.special import check_independent, poles, radicands_on, special_parts
from helmholtz.pde.strata import Case, Examined, Family


class Scalings(NamedTuple):
    multiplier: Scaling
    density: Scaling
    relations: Relations  # modulo which they were found


class _OnChart(Relations):
    """These relations, and the equations that a chart leaves among the unknowns."""

    def __init__(self, relations: Relations, chart: Locus) -> None:
        self._chart = chart
        super().__init__(relations.functions, relations.coordinates)

    def reduce(self, x: Element) -> Element:
        return super().reduce(self._chart.reduce(x))


@dataclass(frozen=True)
class Scalable(Family):
    """A case `exists` if it has a change of time, and its `detail` says whether it has a measure."""

    space: ParameterSpace
    reduction: Reduction
    needed: Sequence[Element]  # the system is undefined where one of these vanishes identically
    found: dict[str, Scalings] = field(default_factory=dict)  # by the key of each locus that is settled

    def undefined(self) -> list[Locus]:
        reduction = self.reduction
        invariants = reduction.quotient.invariants.values() if isinstance(reduction, ByInvariants) else ()
        if any(map(self.space.occurs_in, [*invariants, *reduction.bracket.relations.functions])):
            raise Undecided("the reduced space itself depends on the unknowns")
        return poles(self.space, [*reduction.bracket.entries.values(), reduction.hamiltonian], self.needed)

    def examine(self, locus: Locus, effort: float) -> Examined:
        field, generic, shape = self.space.field, self.reduction.bracket, self.reduction.shape
        with field.tentatively(), within(field, effort):
            pivots = radicands_on(locus, list(generic.entries.values()))
            entries = {pair: locus.chart(x) for pair, x in generic.entries.items()}
            check_independent(list(entries.values()))
            bracket = Bivector.of(field, generic.variables, entries, _OnChart(generic.relations, locus.chart))
            both = multiplier, density = reducing_multiplier(bracket, shape), invariant_density(bracket, shape)
            pivots += [x for scaling in both for x in scaling.distribution.pivots]
            pivots += [scaling.obstruction.value for scaling in both if scaling.obstruction]
        special = special_parts(locus, pivots)
        self.found[locus.key] = Scalings(multiplier, density, bracket.relations)
        return Case(locus, not multiplier.obstruction, detail=not density.obstruction), special
