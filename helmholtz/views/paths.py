"""Words for the answers that are about paths."""

from collections.abc import Iterator, Mapping

from helmholtz.inverse.reasons import Lagrangians, Restriction, TimeChange
from helmholtz.pde.reasons import Freedom
from helmholtz.results.system import SystemView
from helmholtz.views.document import Block, Formula, Paragraph, listed


def meaning(exists: bool, class_: Lagrangians, freedom: Mapping[str, int] | None, system: SystemView) -> Paragraph:
    is_metric = Restriction.QUADRATIC in class_.restrictions
    kind = "metric" if is_metric else "Finsler metric"
    claim = f") are the geodesics of {'a' if exists else 'no'} {kind}."
    where = listed(system.coordinates)
    return Paragraph("These paths in (", *where, claim, " That is among ", class_, ".", _count(freedom, is_metric))


def _count(freedom: Mapping[str, int] | None, is_metric: bool) -> str:
    if not freedom:
        return ""
    if freedom == {"constants": 1}:
        return " It is unique, up to a constant factor" + ("." if is_metric else " and a total derivative in $F$.")
    if is_metric:
        return f" They depend on {Freedom(freedom)}" + (
            ": that is the degree of mobility." if "constants" in freedom else "."
        )
    return f" They depend on {Freedom(freedom)}, beside total derivatives in $F$."


def unknowns_of_paths(is_metric: bool) -> Paragraph:
    if is_metric:
        return Paragraph("A metric with these paths is the inverse of the unknown matrix, divided by its determinant.")
    return Paragraph("The unknown matrix is the Hessian of a Finsler function $F$, and must have corank one.")


def time_change(change: TimeChange, system: SystemView) -> Iterator[Block]:
    if change.rate == 0:
        yield Paragraph("Its time is that of the equations.")
    elif change.factor is not None:
        yield Paragraph("Its time $tau$ grows with ", system.time, " at the rate")
        yield Formula("N", change.factor)
    else:
        yield Paragraph("Its time is arc length, which grows at the rate $N = |2 L|^(1/2)$.")
        yield Formula("lambda", change.rate, "the rate of $log(N)$")
