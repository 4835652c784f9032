"""Which repairs are tried, and in what order: the smallest and the likeliest first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING

from helmholtz.algebra.budget import attempt
from helmholtz.errors import InputError, TooLarge
from helmholtz.inverse.repair.changes import oddness, slips, unlikeliness
from helmholtz.inverse.repair.conditions import Friction, is_frictional
from helmholtz.inverse.repair.digits import Digits, Slack
from helmholtz.inverse.repair.ledger import Ledger, pairings
from helmholtz.inverse.repair.mend import Mend, exactly
from helmholtz.inverse.repair.nearest import nearest
from helmholtz.inverse.repair.pairs import by_pairs, is_paired
from helmholtz.inverse.repair.sparsest import Proposal, Sparsest
from helmholtz.mechanics.construction import space_of
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.problem import Problem

if TYPE_CHECKING:
    from helmholtz.inverse.repair.refit import Refit

MOST_SLIPS = 4
TERMS_PER_SLIP = 3  # a change to more than one term in three makes another model, and is no repair
MOST_PROPOSALS = 40  # of one size that are confirmed; more than a few equal repairs tell nothing
MOST_FITTED_SLIPS = 2  # with each coefficient loose by some per cent, more would fit anything
MANY = 30  # equations, beyond which exact scales may gain the digits of every coupling along a chain
MOST_PROJECTED = 200  # equations; the search grows as the square of their number, and a projection as its cube
LEDGER_WORK = 20_000_000  # for the conditions of one reading of the equations: some seconds


class Repairs:
    """Of one problem. Each method gives those of the least size that it finds, the likeliest first."""

    def __init__(self, problem: Problem, space: EvolutionSpace | None = None) -> None:
        _check(problem)
        self.problem, self.space = problem, space or space_of(problem)
        self._searches = cache(self._search)
        self._digits = cache(lambda ledger: Digits(ledger, problem.decimals))

    @cached_property
    def ledgers(self) -> list[Ledger]:
        """The readings of the equations: which is whose, what they were divided by, and what counts as friction."""
        friction = Friction.GYROSCOPIC if self.problem.options.dissipative else Friction.NONE
        plain = [Ledger.of(self.problem, self.space, numbers, friction) for numbers in pairings(self.problem)]
        if self._digits(plain[0]).are_floats:
            plain = [ledger.independent() for ledger in plain]
        if self.problem.forces:
            return plain
        is_mixed = self.problem.parameters and self.problem.decimals
        return [*plain, *plain[0].multiplied(), *(plain[0].balanced() if is_mixed else ())]

    @property
    def most_slips(self) -> int:
        return min(MOST_SLIPS, max(1, len(self.ledgers[0].slots) // TERMS_PER_SLIP))

    @property
    def has_friction(self) -> bool:
        return any(map(self.ledgers[0].is_friction, self.ledgers[0].slots))

    def of_last_digits(self) -> Mend | None:
        """No change at all, or one within the rounding."""
        with self.space.field.tentatively():
            return next(iter(self._of_numbers(Slack.ROUNDING)), None)

    def smallest(self) -> list[Mend]:
        """Opposite signs of the kinetic energies are more likely a slip, if one more change does without them."""
        odd: list[Mend] = []
        with self.space.field.tentatively():  # a term that may be missing may hold a logarithm
            for size, stage in self._stages():
                if odd and size > len(odd[0].slips) + 1:
                    break
                if usual := list(filter(_is_usual, found := stage())):
                    fewest = min(len(slips(mend)) for mend in usual)  # one term in the place of another counts once
                    return [mend for mend in usual if len(slips(mend)) == fewest]
                odd = odd or found
        return odd

    def as_they_stand(self) -> list[Mend]:
        """With one term changed, where equations that show their masses need a multiplier."""
        ledgers = [] if self.ledgers[0].is_solved else self.ledgers[:1]
        with self.space.field.tentatively():
            return self._of_first_pairing(1, Slack.ROUNDING, ledgers, is_scaled=False)

    def _stages(self) -> Iterator[tuple[int, Callable[[], list[Mend]]]]:
        """Each with the number of its slips."""
        digits, fitted = self._of_numbers(Slack.ROUNDING), cache(partial(self._of_numbers, Slack.FIT))
        # Nobody multiplies an equation that shows its masses by 1.006.
        if digits and digits[0].is_scaled and not digits[0].ledger.is_solved:
            yield 0, lambda: [mend for mend in fitted() if not mend.is_scaled]
        if digits and digits[0].ledger.friction is Friction.GYROSCOPIC:
            yield 1, self._of_a_damper
        yield 0, lambda: digits
        single = _ranked([*self._of_size(1, Slack.ROUNDING, self.ledgers), *self._by_a_sign(digits)])
        # A mistyped digit is one change. A fit with few conditions can be blamed on any of several terms.
        if len(single) != 1 or single[0].is_scaled:
            yield 0, fitted
        yield 1, lambda: single
        yield 0, fitted
        # A wrong factor of a large term can pass for a scale, with the blame on the small terms.
        loosely = cache(partial(self._of_numbers, Slack.LOOSE_FIT))
        yield 0, lambda: [mend for mend in loosely() if mend.ledger.is_solved or not mend.is_scaled]
        yield 1, partial(self._of_size, 1, Slack.FIT, self.ledgers)
        yield 0, loosely
        for size in range(2, self.most_slips + 1):
            yield size, partial(self._of_size, size, Slack.ROUNDING, self.ledgers)
            if size <= MOST_FITTED_SLIPS:
                yield size, partial(self._of_size, size, Slack.FIT, self.ledgers)

    def _of_numbers(self, slack: Slack) -> list[Mend]:
        """With no slip, so that all are much the same."""
        if (plain := self._of_size(0, slack, self._plainest)[:1]) and plain[0].is_upright:
            return plain
        # With one equation negated, a gyroscopic force passes for friction.
        return sorted([*plain, *self._of_size(0, slack, self.ledgers)], key=lambda mend: not mend.is_upright)[:1]

    def _of_a_damper(self) -> list[Mend]:
        """A magnetic term makes up for any wrong linear damper, but nobody types one as c*(x' - y')."""
        found = self._of_first_pairing(1, Slack.ROUNDING, self._plainest[:1], is_scaled=False)
        return list(filter(_keeps_a_damper, found))

    def _by_a_sign(self, odd: Sequence[Mend]) -> Iterator[Mend]:
        """A negative scale makes up for a wrong sign, so that no condition fails, and no search branches on it."""
        for ledger in (mend.ledger for mend in odd):
            for k, slot in enumerate(ledger.slots):
                if set(self.space.jets.places(slot.shape.free_symbols)) - {slot.row}:
                    flipped = ledger.with_coefficients({k: -slot.coefficient})
                    for mend in filter(_is_usual, self._confirmed(flipped, 0, Slack.ROUNDING, is_scaled=True)):
                        nudges = {j: x for j, x in mend.nudges.items() if j != k}
                        yield replace(mend, ledger=ledger, slips={k: mend.coefficients[k]}, nudges=nudges)

    def refit(self) -> "Refit | None":
        """For inexact equations that have been mixed, so that no scaling of them shows the masses."""
        from helmholtz.inverse.repair.refit import refit

        if self.problem.typed_decimals and not self.problem.forces and len(self.problem.equations) > 1:
            with attempt("a fit of the accelerations"), self.space.field.tentatively():
                return refit(self._digits(self.ledgers[0]))
        return None

    @cached_property
    def _plainest(self) -> list[Ledger]:
        """Numbers that are a little off should not give friction a magnetic part."""
        return [
            replace(ledger, friction=Friction.RAYLEIGH) for ledger in self.ledgers if self.problem.options.dissipative
        ]

    def _of_size(self, size: int, slack: Slack, ledgers: Sequence[Ledger]) -> list[Mend]:
        """Rescaling the equations is a change too: it is offered only where it makes for a likelier slip."""
        plain = self._of_first_pairing(size, slack, [x for x in ledgers if not x.is_multiplied], is_scaled=False)
        if self.problem.forces or (plain and not (size and unlikeliness(plain[0]))):
            return plain
        scaled = self._of_first_pairing(size, slack, ledgers, is_scaled=True)
        if plain:
            scaled = [mend for mend in scaled if mend.is_upright and unlikeliness(mend) < unlikeliness(plain[0])]
        return _ranked([*plain, *scaled])

    def _of_first_pairing(self, size: int, slack: Slack, ledgers: Sequence[Ledger], is_scaled: bool) -> list[Mend]:
        found: list[Mend] = []
        for ledger in ledgers:
            if not any(_is_usual(mend) and (mend.ledger.numbers != ledger.numbers or not size) for mend in found):
                with attempt("a repair"), self.space.field.working(LEDGER_WORK):
                    found += self._confirmed(ledger.widened if size else ledger, size, slack, is_scaled)
        return _ranked(found)

    def _confirmed(self, ledger: Ledger, size: int, slack: Slack, is_scaled: bool) -> Iterator[Mend]:
        digits = self._digits(ledger)
        if not digits.may_be_inexact:
            if slack is not Slack.ROUNDING:
                return
            slack = Slack.EXACT
        if not size and len(ledger.typed) > MANY and slack in (Slack.EXACT, Slack.ROUNDING) and is_paired(ledger):
            yield from (mend for mend in [by_pairs(digits, slack, is_scaled)] if mend and mend.is_regular)
            return
        if len(ledger.typed) > MOST_PROJECTED:
            raise TooLarge(f"only the last digits of more than {MOST_PROJECTED} equations are repaired")
        proposals: Iterator[Proposal] = self._searches(ledger, slack, is_scaled).proposals(size)
        for proposal in islice(proposals, MOST_PROPOSALS):
            mend = exactly(ledger, proposal, is_scaled) if slack in (Slack.EXACT, Slack.ROUNDING) else None
            if mend is None and slack is not Slack.EXACT:
                mend = nearest(digits, slack, proposal, is_scaled)
            if mend is not None and mend.is_regular:
                yield mend

    def _search(self, ledger: Ledger, slack: Slack, is_scaled: bool) -> Sparsest:
        return Sparsest(ledger, self._digits(ledger).numbers(slack), is_scaled)


def _keeps_a_damper(mend: Mend) -> bool:
    ledger, ((column, factor),) = mend.ledger, mend.slips.items()
    if column < len(ledger.slots) or not factor:
        return False
    return is_frictional(ledger.space, ledger.space.field(ledger.brackets[column - len(ledger.slots)].product))


def _is_usual(mend: Mend) -> bool:
    """Its kinetic energies are of one sign, or nothing says that they were meant to be."""
    is_as_typed = not (mend.slips or mend.is_scaled) and all(s == mend.scales[0] for s in mend.scales)
    return mend.is_upright or is_as_typed or (mend.ledger.is_solved and not mend.slips)


def _ranked(mends: Sequence[Mend]) -> list[Mend]:
    """Each outcome once."""
    if len(mends) < 2:
        return list(mends)
    distinct: dict[object, Mend] = {}
    for mend in sorted(mends, key=oddness):
        ledger, field = mend.ledger, mend.ledger.space.field
        changes = [field(s.shape) * (c - field(s.coefficient)) for s, c in zip(ledger.slots, mend.coefficients)]
        rows = {number: field.sum(changes[k] for k in own) for number, own in zip(ledger.numbers, ledger.by_row)}
        distinct.setdefault(frozenset((k, x.expr()) for k, x in rows.items()), mend)
    return list(distinct.values())


def _check(problem: Problem) -> None:
    if not problem.equations:
        raise InputError("repair needs `equations`; those of a `lagrangian` are Euler-Lagrange equations already")
    if problem.constraints:
        raise InputError("repair is for equations without `constraints`; write them in independent coordinates")
    if (count := len(problem.equations)) != len(problem.coordinates):
        raise InputError(f"{count} equation(s) for the coordinate(s) {', '.join(map(str, problem.coordinates))}")
