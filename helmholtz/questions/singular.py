"""Where the constraint algorithm ends for a singular vakonomic problem, as a part of its answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sympy import Expr, Ne, Symbol

from helmholtz.algebra.element import divisors
from helmholtz.hamiltonian.singular import ConstraintAlgorithm, FinalSet
from helmholtz.hamiltonian.vakonomic import Vakonomic
from helmholtz.mechanics.problem import dot
from helmholtz.questions.quasi import brief, formulas, shown
from helmholtz.views.document import Block, Formula, Heading, Paragraph, listed


@dataclass(frozen=True, kw_only=True)
class Extremals:
    """One part of the final constraint set, and the motion on it."""

    values: Mapping[str, Expr]
    zero: tuple[Expr, ...]  # constraints that were not solved for a variable
    nonzero: tuple[Expr, ...]
    settled: bool  # false if further constraints may follow
    rates: Mapping[str, Expr]
    arbitrary: tuple[Symbol, ...]


def extremals(vakonomic: Vakonomic) -> tuple[Extremals, ...]:
    algorithm = ConstraintAlgorithm(vakonomic)
    rate_of = {x: dot(x) for x in algorithm.state} | dict(zip(algorithm.inputs, algorithm.input_rates))

    def part(final: FinalSet) -> Extremals:
        locus = final.locus.excluding(divisors(final.rates.values()), algorithm.state)
        return Extremals(
            values=shown({x: locus.values[x] for x in algorithm.state if x in locus.values}),
            zero=tuple(map(brief, locus.residual)),
            nonzero=tuple(map(brief, locus.nonzero)),
            settled=final.settled,
            # An ordinary velocity is among the values, or has a rate of its own.
            rates=shown({rate_of[x]: r for x, r in final.rates.items() if rate_of[x] not in algorithm.inputs}),
            arbitrary=final.arbitrary,
        )

    return tuple(map(part, algorithm.final_sets()))


def described(parts: Sequence[Extremals]) -> Iterator[Block]:
    if not parts:
        yield Heading("Final constraints: no motion")
        yield Paragraph("The constraints and their rates contradict one another, for generic constants.")
    for number, part in enumerate(parts, 1):
        title = "Final constraints" if part.settled else "Constraints so far"
        yield Heading(title + (f", part {number} of {len(parts)}" if len(parts) > 1 else ""))
        yield from formulas(part.values, "*")
        yield from (Formula(f, 0) for f in part.zero)
        yield from (Formula(None, Ne(f, 0, evaluate=False)) for f in part.nonzero)
        yield from (Formula(Symbol(name), rate, "motion") for name, rate in part.rates.items())
        if part.arbitrary:
            yield Paragraph("Any function of time will do for ", *listed(part.arbitrary), ".")
        if not part.settled:
            yield Paragraph("These could not be solved further, and more constraints may follow from them.")
    if parts:
        yield Paragraph("This is for generic constants. Motions that stay where a rank drops are not examined.")
