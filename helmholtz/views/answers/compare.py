from collections.abc import Iterator
from typing import TYPE_CHECKING

from sympy import Symbol

from helmholtz.geometry.jets import ddot
from helmholtz.results.compare import Comparison
from helmholtz.views.answers import document
from helmholtz.views.document import Block, Formula, headline, sentence

if TYPE_CHECKING:
    from helmholtz.results.fields import FieldComparison


def relation_of(result: "Comparison | FieldComparison") -> Iterator[Block]:
    yield headline("Relation", result.relation)
    yield sentence(result.reason)
    for k, (lagrangian, dissipation) in enumerate(zip(result.lagrangians, result.dissipations), 1):
        yield Formula(f"L_{k}", lagrangian)
        if dissipation is not None:
            yield Formula(f"D_{k}", dissipation)
    if result.scale is not None:
        yield Formula("c", result.scale, "the factor from the first to the second")


@document.register
def _comparison(result: Comparison) -> Iterator[Block]:
    yield from relation_of(result)
    if result.gauge:
        note = "$df/dt$ is the total derivative" if result.system.constraints else "$L_2 = c L_1 + df/dt$"
        yield Formula("f", result.gauge, note)
    notes = ["of both"] if result.relation == "alternative" else ["of the first", "of the second"]
    for note, accelerations in zip(notes, result.accelerations):
        yield from (Formula(ddot(Symbol(x)), value, note) for x, value in (accelerations or {}).items())
