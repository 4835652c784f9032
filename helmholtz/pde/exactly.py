"""The verdict on one linear PDE from its prolongation as formulas, for where jets at a point grow too large.

Jets carry every derivative up to their order. A prolongation drops each one that an equation gives, so it goes further
on conditions that are short and sparse, as those with constraints or friction are.
"""

import logging

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.locus import ParameterSpace
from helmholtz.pde.bases import prolonged
from helmholtz.pde.decide import decide
from helmholtz.pde.reasons import CompletedExactly
from helmholtz.pde.system import LinearPDE
from helmholtz.pde.verdict import QUICK, THOROUGH, USELESS_ERROR, Decision, rounded_up

SHORT, LONG = 400_000, 4_000_000  # what `classify` gives a prolongation in its first two rounds: up to some seconds


def by_jets_or_prolongation(pde: LinearPDE, seed: int) -> Decision:
    """Each with little effort before either gets more: where thorough jets take a minute, a short one often ends."""
    for jets, formulas in ((QUICK, SHORT), (THOROUGH, LONG)):
        if (decision := decide(pde, seed, effort=jets)).exists is not None:
            return decision
        if found := by_prolongation(pde, seed, formulas):
            return found
    return decision


def by_prolongation(pde: LinearPDE, seed: int, effort: float = LONG) -> Decision | None:
    """None if its effort does not settle it. A yes is exact, and comes without its freedom."""
    with attempt("a prolongation of the conditions", logging.INFO), pde.field.tentatively():
        basis = prolonged(ParameterSpace(pde.field, ()).whole, pde, effort, seed)
        if (start := basis.start) and (error := 0.0 if basis.is_regular else basis.error) <= USELESS_ERROR:
            certificate = {
                "method": "prolongation",
                "seed": seed,
                "prime": start.point.prime,
                "ranks": [len(rows) for rows in start.combined],
                "regular": basis.is_regular,
                "error_probability": rounded_up(error),
            }
            return Decision(basis.is_regular, CompletedExactly(basis.is_regular), certificate=certificate)
    return None
