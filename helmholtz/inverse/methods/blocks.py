"""A system that falls into uncoupled blocks: the best multiplier of each, found apart."""

from collections.abc import Iterator

import numpy as np

from helmholtz.inverse.formulations.base import OnMultiplier
from helmholtz.inverse.solve import best_witness
from helmholtz.mechanics.lagrangian import restricted_hessian
from helmholtz.pde.search import Rung
from helmholtz.pde.system import Solution


def each_apart(posed: OnMultiplier) -> Iterator[Rung]:
    def solve() -> list[Solution]:
        found = []
        for block in blocks:
            part = posed.question.about(posed.system.part(block))
            if (witness := best_witness(part, posed.search)) is None:
                return []
            g = np.full(posed.system.mass.shape, posed.field.zero)
            g[np.ix_(block, block)] = restricted_hessian(part.space, witness.lagrangian)
            found.append(posed.ingredients.multiplier.solution(g))
        return found

    if len(blocks := posed.system.uncoupled_blocks()) > 1:
        yield Rung(len(blocks), solve)
