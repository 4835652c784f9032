"""What `solve` says about the other Lagrangians: the general multiplier, and the integrals of pairs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, count
from typing import Any

import sympy as sp
from sympy import Expr, ImmutableMatrix, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import constant_factor
from helmholtz.algebra.tidy import brief, tidy
from helmholtz.invariants.noether import trace_integrals
from helmholtz.invariants.state import StateSpace
from helmholtz.inverse.answer import General, Witness
from helmholtz.mechanics.sode import Sode
from helmholtz.questions.common import shown_matrix
from helmholtz.views.document import Block, Details, Formula, Heading, Paragraph

PAIR_WORK = 500_000  # for the integrals of all pairs
LONGEST_TRACE = 500  # operations in one that is printed unasked: the higher powers can fill pages
LONG_ROOT = 6  # terms under a root, from which it is worth a name


@dataclass(frozen=True)
class GeneralSolution:
    multiplier: ImmutableMatrix  # in arbitrary functions of the names of `integrals`
    integrals: Mapping[str, Expr]
    whole: bool  # whether that is all of the freedom

    def document(self) -> Iterator[Block]:
        yield Heading("General multiplier")
        yield Formula("g", self.multiplier if self.multiplier.rows > 1 else self.multiplier[0], "for any functions")
        yield from (Formula(Symbol(name), value, "first integral") for name, value in self.integrals.items())
        yield Paragraph("That is all of the freedom." if self.whole else "That is not known to be all of the freedom.")


def unused_names(sode: Sode, stem: str, first: int = 1) -> Iterator[str]:
    """The stem with a number, or for 0 alone."""
    taken = {getattr(x, "name", "") for g in sode.field.ring.generators for x in (g.expr, g.expr.func)}
    return (name for k in count(first) if (name := f"{stem}{k or ''}") not in taken)


def general_solution(sode: Sode, general: General) -> GeneralSolution:
    names, functions, constants = (unused_names(sode, stem) for stem in "IFK")
    named: list[tuple[Element, Symbol]] = []
    total = sp.zeros(len(general.terms[0][0]))
    for g, arguments in general.terms:
        named += [(f, Symbol(next(names))) for f in arguments if not any(f is old for old, _ in named)]
        symbols = [name for f in arguments for old, name in named if f is old]
        weight = sp.Function(next(functions))(*symbols) if symbols else Symbol(next(constants))
        total += shown_matrix(g / constant_factor(g, sode.space.variables)).applyfunc(lambda x, w=weight: x * w)
    integrals = {name.name: brief(f, sode.space.velocities) for f, name in named}
    return GeneralSolution(ImmutableMatrix(total), integrals, general.is_whole)


def pair_integrals(sode: Sode, witnesses: Sequence[Witness]) -> dict[str, tuple[Expr, ...]]:
    """tr((g_i^-1 g_j)^k), keyed "i,j", as far as they are independent."""
    state, found = StateSpace.of(sode), {}
    with attempt("the integrals of pairs"):
        for (i, first), (j, second) in combinations(enumerate(witnesses, 1), 2):
            with sode.field.working(PAIR_WORK // len(witnesses)):
                traces = [f for f in trace_integrals(sode, first.lagrangian, second.lagrangian) if state.is_integral(f)]
            ranks = [state.rank(traces[:k]) for k in range(len(traces) + 1)]
            kept = (f for k, f in enumerate(traces) if ranks[k + 1] > ranks[k])
            found[f"{i},{j}"] = tuple(brief(f, sode.space.velocities) for f in kept)
    return found


def described_pairs(integrals: Mapping[str, Sequence[Expr]]) -> Iterator[Block]:
    short: list[Formula] = []
    long: list[Formula] = []
    for pair, traces in integrals.items():
        for f in traces:
            formula = Formula(None, f, f"of {pair.replace(',', ' and ')}")
            (long if sp.count_ops(f) > LONGEST_TRACE else short).append(formula)
    if short or long:
        yield Heading("First integrals from pairs of Lagrangians")
    yield from short
    if long:
        yield Paragraph("The longest are left to `--verbose` and `--json`.")
        yield Details(*long)


def conserved_roots(sode: Sode, witnesses: Sequence[Witness]) -> dict[str, Expr]:
    """Names for the long roots that are first integrals, such as the length of an angular momentum."""
    roots = dict.fromkeys(g for w in witnesses for g in w.lagrangian.generators if g.kind == "root" and g.degree == 2)
    kept = [g for g in roots if g.arguments[0].size >= LONG_ROOT and StateSpace.of(sode).is_integral(g.arguments[0])]
    return {name: tidy(g.element, sode.space.velocities) for name, g in zip(unused_names(sode, "J", 0), kept)}


def with_names(formula: Any, names: Mapping[str, Expr]) -> Any:
    """With each name in the place of its root, however the radicand is spelt."""
    for name, root in ((name, root) for name, root in names.items() if root.is_Pow):
        radicand = sp.expand(root.base)
        sums = (s for s in sp.S(formula).atoms(sp.Add) if s.free_symbols == radicand.free_symbols)
        square = Symbol(name, positive=True) ** 2
        formula = sp.S(formula).xreplace({s: square for s in sums if s.is_polynomial() and sp.expand(s) == radicand})
    return formula
