"""Which arguments of a right-hand side are the time and the state, and how long the state is."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from helmholtz.reading import limits
from helmholtz.reading.programs.listing import positions
from helmholtz.reading.programs.syntax import Fault, Misfit
from helmholtz.reading.programs.terms import Term, Variable

TIME = re.compile(r"_?(?:tt?|time)_?|_+|~")
PLACE = re.compile(r"[xrsz]|tau|τ|T|xi|eta|phi|theta")  # which may be the independent variable


class Rates(NamedTuple):
    time: Variable
    state: list[Variable]
    rates: list[Term]


def layout_of(names: Sequence[str], time: str, is_used: Callable[[str], bool]) -> str:
    """By the names of the parameters: (t, y, ...) or (y, t, ...), and a state alone if neither is the time."""
    first, second = [*names, "", ""][:2]
    if time in (first, second) and time:
        return "ty" if time == first else "yt"
    if second not in ("", "t") and (TIME.fullmatch(first) or first in ("tau", "τ") or not is_used(first)):
        return "ty"
    if TIME.fullmatch(second):
        return "yt"
    if {first, second} == {"x", "y"}:
        return "ty" if first == "x" else "yt"
    return "ty" if PLACE.fullmatch(first) and second in ("y", "Y", "state") else "y"


def time_named(name: str) -> Variable:
    return Variable("t" if TIME.fullmatch(name) else name, "time")


def of_any_length(attempt: Callable[[int], Rates], name: str) -> Rates:
    """At the length of the state that fits. If several do, at the only one that is half positions, half velocities."""
    fitting: list[Rates] = []
    faults: list[Misfit] = []
    refusals: list[Fault] = []
    for n in range(1, limits.TRIED_LENGTH + 1):
        if fitting and n > 2 * len(fitting[0].state) + 4:
            break
        try:
            fitting.append(attempt(n))
        except Misfit as fault:
            faults.append(fault)
        except Fault as fault:
            if not fitting:
                raise
            refusals.append(fault)
    if refusals and not any(positions(found.state, found.rates) for found in fitting):
        raise refusals[0]  # it may be of the true length, and a shorter one fit only by broadcasting
    if not fitting:
        raise max(faults, key=lambda fault: (fault.progress, fault.line))
    whole = [fitting[0], *(found for found in fitting if not _is_padded(found, len(fitting[0].state)))]
    chosen = whole if len(whole) == 1 else [found for found in whole if positions(found.state, found.rates)]
    if len(chosen) > 1:  # in [y[2:], a] with eight entries, the velocities of some are the positions of others
        chosen = [found for found in chosen if not _has_chains(found)]
    if len(chosen) != 1:
        lengths = ", ".join(str(len(found.state)) for found in (chosen or whole)[:3])
        raise Fault(
            f"{name} takes a state of {lengths} or more entries; give their number in `dimension` (--dimension N)"
        )
    return chosen[0]


def _is_padded(found: Rates, n: int) -> bool:
    """As zeros_like(y) leaves it."""
    return all(rate.number == 0 for rate in found.rates[n:])


def _has_chains(found: Rates) -> bool:
    places: dict[Term, int] = {x: k for k, x in enumerate(found.state)}
    return 2 * sum(places.get(rate, -1) > k for k, rate in enumerate(found.rates)) > len(places)
