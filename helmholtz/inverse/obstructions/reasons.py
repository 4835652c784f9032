"""The findings about a multiplier, as reasons that a reader can check."""

from collections.abc import Mapping
from typing import Any

from helmholtz.inverse.multiplier import Multiplier
from helmholtz.inverse.reasons import AlgebraicObstruction, Conformal, Degeneracy, LeftFree, Prolonged, Symmetry
from helmholtz.pde.reasons import Freedom
from helmholtz.pde.verdict import Finding
from helmholtz.reason import Reason


def reason_for(finding: Finding, multiplier: Multiplier) -> Reason:
    ranks = finding.ranks
    if "level" in ranks:
        return AlgebraicObstruction(Symmetry(ranks["level"]), _degeneracy(ranks["singular"], multiplier))
    hierarchy = ranks["hierarchy"]
    algebraic = LeftFree(Symmetry(len(hierarchy) - 1), left=hierarchy[-1], entries=hierarchy[0])
    if "conformal" in ranks:
        return Conformal(algebraic)
    outcome = _degeneracy(ranks["singular"], multiplier) if finding.freedom is None else Freedom(finding.freedom)
    return Prolonged(algebraic, ranks["order"], multiplier.is_restricted, outcome)


def _degeneracy(singular: Mapping[str, Any], multiplier: Multiplier) -> Degeneracy:
    if not singular["rank"]:
        return Degeneracy(0)
    names = tuple(multiplier.unknowns[a, b].name for a, b in singular["vanishing"] if (a, b) in multiplier.unknowns)
    kernel = tuple(next(iter(singular["kernel"]), ()))
    directions = tuple(x for x, entry in zip(multiplier.space.free, kernel) if entry != "0")
    return Degeneracy(singular["rank"], names, kernel, directions)
