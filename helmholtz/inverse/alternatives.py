"""The first integrals that alternative Lagrangians give."""

from collections.abc import Sequence
from itertools import combinations

from sympy import Expr

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.check import check
from helmholtz.claims.verified import Verified
from helmholtz.invariants.noether import trace_integrals
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.claims.multipliers import unused_names
from helmholtz.inverse.claims.solution import AreConserved
from helmholtz.mechanics.system import System

PAIR_WORK = 500_000  # for the integrals of all pairs
LONG_ROOT = 6  # terms under a root, from which it is worth a name

Conserved = dict[str, Verified[tuple[Expr, ...]]]


def pair_integrals(system: System, witnesses: Sequence[Witness]) -> Conserved:
    """tr((g_i^-1 g_j)^k), keyed "i,j", as far as they are independent."""
    found = {}
    with attempt("the integrals of pairs"):
        for (i, first), (j, second) in combinations(enumerate(witnesses, 1), 2):
            with system.field.working(PAIR_WORK // len(witnesses)):
                traces = trace_integrals(system, first.lagrangian, second.lagrangian)
                claim = AreConserved(OnSheet.of(system), list(traces))
                holds = claim.holds()  # the test is bounded, and the writing has bounds of its own
            if holds:
                found[f"{i},{j}"] = check(claim)
    return found


def conserved_roots(system: System, witnesses: Sequence[Witness]) -> Conserved:
    """Names for the long roots that are first integrals, such as the length of an angular momentum."""
    speeds = system.speeds
    roots = dict.fromkeys(g for w in witnesses for g in w.lagrangian.generators if g.kind == "root" and g.degree == 2)
    long = (g.element for g in roots if g.arguments[0].size >= LONG_ROOT and not g.symbols.isdisjoint(speeds))
    claims = (AreConserved(OnSheet.of(system), [root], tidy) for root in long)
    return dict(zip(unused_names(system, "J", 0), (check(claim) for claim in claims if claim.kept)))
