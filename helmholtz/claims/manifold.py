"""Where redundant coordinates satisfy their `relations`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

from sympy import Basic

from helmholtz.algebra.tidy.spheres import on_quadric
from helmholtz.claims.region import Region
from helmholtz.claims.validity import on_relations
from helmholtz.mechanics.problem import Problem


@dataclass(frozen=True, eq=False)
class Manifold:
    """On it a formula has other forms, some of them shorter. Without relations it is the whole space."""

    problem: Problem

    def shortened(self, formula: Basic) -> Basic:
        """Equal to it on all of the manifold, in the same variables."""
        for shorten in self._quadrics:
            formula = shorten(formula)
        return formula

    def within(self, region: Region) -> Region:
        conditions = tuple(self.shortened(c) if isinstance(c, Basic) else c for c in region.conditions)
        return on_relations(self.problem) & replace(region, conditions=conditions)

    @cached_property
    def _quadrics(self) -> list[Callable[[Basic], Basic]]:
        coordinates, constants = self.problem.coordinates, (*self.problem.parameters, *self.problem.unknowns)
        shorten = partial(on_quadric, coordinates=coordinates, constants=constants)
        return [cache(partial(shorten, relation=relation)) for relation in self.problem.relations]
