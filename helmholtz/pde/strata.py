"""The one engine for families: it splits the values of some unknown constants into cases, for any question.

A question is a `Family`. It says what holds at most points of a locus, and names smaller loci that hold the others.
The engine examines those in turn, each once, and gives more work to the ones that need it.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from sympy import Basic

from helmholtz.algebra.locus import Locus, ParameterSpace
from helmholtz.errors import TooLarge, Undecided

EFFORTS = 1e6, 1e7, 1e8, 1e9  # the work allowed for one locus, round by round; the first is about a second
MOST_CASES = 3000
Where = tuple[Basic, ...]  # one side of each abs and sign


@dataclass(frozen=True)
class Case:
    """What holds on a locus, but for the cases before it in a table. `exists` is None where that is not known."""

    locus: Locus
    exists: bool | None = None
    freedom: Mapping[str, int] | None = None
    reason: str = ""  # why a method gave up
    is_defined: bool = True
    is_pending: bool = False
    error: float = 0.0  # a bound on the probability that it is wrong; in a table, that any case is
    special: frozenset[str] = frozenset()  # the keys of the loci that hold the values at which it may be wrong
    sides: tuple[tuple[Where, "Case"], ...] = ()  # if they differ, and no one of them settles it
    detail: object = None  # what else the question tells cases apart by

    @property
    def outcome(self) -> tuple[object, ...]:
        sides = [(where, case.outcome) for where, case in self.sides]
        return self.exists, self.freedom, self.is_defined, self.detail, sides


# The case at most points of a locus, and the loci that hold the others. With no case, those hold all of interest.
Examined = tuple[Case | None, list[Locus]]


class Family(ABC):
    """A question about the members of a family."""

    space: ParameterSpace

    def start(self) -> Iterable[Locus]:
        """The values that it is about."""
        return [self.space.whole]

    def undefined(self) -> Iterable[Locus]:
        """Where there are no members."""
        return ()

    def suggested(self, locus: Locus) -> Iterable[Locus]:
        """Parts that are worth a look of their own, while it is too large to be examined."""
        return ()

    @abstractmethod
    def examine(self, locus: Locus, effort: float) -> Examined:
        """Raises TooLarge if more effort may settle it, and Undecided if none will."""


def split(family: Family, efforts: Sequence[float] = EFFORTS) -> Iterator[list[Case]]:
    """All the cases so far, now and then. Each value lies in a pending one, or in one that is right for it."""
    try:
        undefined, waiting = list(family.undefined()), list(family.start())
    except Undecided as why:
        yield [Case(family.space.whole, reason=why.reason)]
        return
    cases = {locus.key: Case(locus, is_pending=True) for locus in waiting}
    cases |= {locus.key: Case(locus, is_defined=False) for locus in undefined}
    field, count = family.space.field, 0
    yield list(cases.values())
    for effort in efforts:
        pending, waiting, shown = waiting, [], field.work
        while pending:
            if (count := count + 1) > MOST_CASES:
                raise TooLarge(f"the values split into more than {MOST_CASES} cases; fix some unknowns, or ask less")
            pending.remove(locus := min(pending, key=lambda locus: len(locus.values) + len(locus.residual)))
            try:
                case, special = family.examine(locus, effort)
            except Undecided as why:
                swells = isinstance(why, TooLarge)
                case, special = Case(locus, reason=why.reason), list(family.suggested(locus)) if swells else []
                waiting += [locus] if swells else []
            given_up = cases.pop(locus.key).special
            cases |= {locus.key: replace(case, special=frozenset(new.key for new in special))} if case else {}
            for new in special:
                if new.key not in cases and not new.is_empty and not any(wall.contains(new) for wall in undefined):
                    cases[new.key] = Case(new, is_pending=True)
                    pending.append(new)
            for key in _unwanted(given_up, cases):
                del cases[key]
                pending, waiting = ([v for v in own if v.key != key] for own in (pending, waiting))
            if pending and field.work > shown + EFFORTS[0]:
                shown = field.work
                yield list(cases.values())
        yield list(cases.values())
        if not waiting:
            return


def _unwanted(suggested: frozenset[str], cases: Mapping[str, Case]) -> set[str]:
    """Of these and what was split off them, the ones that no other case rests on."""
    if not suggested:
        return set()

    def below(keys: set[str]) -> set[str]:
        while more := {part for key in keys & cases.keys() for part in cases[key].special} - keys:
            keys = keys | more
        return keys & cases.keys()

    doubtful = below(set(suggested))
    return {key for key in doubtful - below(cases.keys() - doubtful) if cases[key].is_defined}


def table(cases: Iterable[Case]) -> list[Case]:
    """Of closed loci. For any value of the unknowns, the first case whose locus holds it is right.

    Smaller loci come first, and only those on which the larger ones would say something else. Nothing is lost with the
    others: where such a locus meets one that disagrees with it, a smaller one was examined on the way down from that.
    """
    cases = by_place(cases)[::-1]
    kept: list[Case] = []
    below = _descendants(cases)
    for case in [case for case in cases if case.is_defined]:
        wider = next((k for k, other in enumerate(kept) if other.locus.contains(case.locus)), None)
        before = (other for other in kept[:wider] if case.locus.key in below[other.locus.key])
        is_told = wider is not None and all(other.outcome == case.outcome for other in (kept[wider], *before))
        if not is_told or case.locus.bound is not None:
            kept.insert(0, case)
    undefined: list[Case] = []
    for case in [case for case in cases if not case.is_defined]:
        if not any(other.locus.contains(case.locus) for other in undefined):
            undefined.append(case)
    error = cases[0].locus.space.error + sum(case.error for case in cases)
    return [*undefined[::-1], *(replace(case, error=error) for case in kept)]


def by_place(cases: Iterable[Case]) -> list[Case]:
    """In the order of a table."""
    return sorted(cases, key=_place)


def _place(case: Case) -> tuple[object, ...]:
    """Within one dimension, more solutions come first: special values tend to keep them, so fewer cases are needed."""
    freedom = case.freedom or {}
    amount = freedom.get("variables", 0), freedom.get("functions", 0), freedom.get("constants", 0)
    return case.locus.dimension, not case.exists, [-k for k in amount], case.locus.simplicity, case.locus.key


def _descendants(cases: Sequence[Case]) -> dict[str, set[str]]:
    """Of cases that come largest first: the keys of all loci that were split off each, or off those."""
    below: dict[str, set[str]] = {}
    for case in reversed(cases):
        below[case.locus.key] = set(case.special).union(*(below.get(key, ()) for key in case.special))
    return below
