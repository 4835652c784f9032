"""What the fuzzers share: the loop with its limits, and ways to make and to damage an input."""

import argparse
import gc
import itertools
import random
import re
import signal
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import helmholtz
from helmholtz.errors import InputError

SLOW = 2.0  # seconds of CPU, for one input
SHOWN = 1000  # characters from each end of a long input
ROOT = Path(__file__).parent.parent
LIBRARY = Path(helmholtz.__file__).parent
Input = TypeVar("Input")


class Slow(BaseException):
    pass


class Unbuilt(Exception):
    """Another library failed to make the input."""


def _interrupt(*_: object) -> None:
    raise Slow


def allow(seconds: float) -> None:
    """Of CPU, from now on. Zero lifts the limit. The signal repeats, since a finalizer swallows what it raises."""
    signal.setitimer(signal.ITIMER_PROF, seconds, seconds)


def damaged(rng: random.Random, text: str, other: str, odd: Sequence[str]) -> str:
    """With pieces dropped, repeated, swapped, or taken from the `other` text or from the `odd` ones."""
    pieces, foreign = (re.findall(r"\w+|\s+|.", x) for x in (text, other))
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        k = rng.choice([k for k, piece in enumerate(pieces) if piece.strip(" ")] or [0])
        alike = [piece for piece in pieces if piece.isalnum() == pieces[k].isalnum()]
        pieces[k] = rng.choice(["", pieces[k] * 2, *rng.choices(alike, k=3), rng.choice(foreign), rng.choice(odd)])
    return "".join(pieces)


def filled(rng: random.Random, form: str, depth: int, forms: Sequence[str], leaves: Sequence[str]) -> str:
    """With a random expression for each #."""
    first, *rest = form.split("#")
    for part in rest:
        is_leaf = depth == 0 or rng.random() < 0.15
        first += (rng.choice(leaves) if is_leaf else filled(rng, rng.choice(forms), depth - 1, forms, leaves)) + part
    return first


def built(text: str, names: dict[str, Any]) -> Any:
    """The objects that a line of Python makes. The reader's time starts after that."""
    try:
        allow(SLOW / 4)
        with warnings.catch_warnings(action="ignore"):
            value = eval(text, dict(names))
    except (Exception, Slow):
        raise Unbuilt from None
    allow(SLOW)
    return value


def fuzz(description: str | None, draw: Callable[[random.Random], Input], read: Callable[[Input], object]) -> int:
    """The exit status: 1 unless each input is read, or refused with `InputError`, in time. A fault is shown once."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("seconds", type=float, nargs="?", default=60, help="of CPU")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", type=int, metavar="N", help="replay input N of this seed, with its traceback")
    arguments = parser.parse_args()
    inputs = ((k, draw(random.Random(f"{arguments.seed} {k}"))) for k in itertools.count(arguments.only or 0))
    signal.signal(signal.SIGPROF, _interrupt)
    gc.freeze()  # or an input would pay for a collection of all that was imported
    if arguments.only is not None:
        print(ascii(drawn := next(inputs)[1]), flush=True)
        _timed(read, drawn)
        return 0
    counts, faults, end = Counter[str](), Counter[str](), time.process_time() + arguments.seconds
    for k, drawn in itertools.takewhile(lambda _: time.process_time() < end, inputs):
        try:
            _timed(read, drawn)
            counts["read"] += 1
        except InputError:
            counts["refused"] += 1
        except Unbuilt:
            counts["not built"] += 1
        except (Exception, Slow) as error:
            counts["slow" if isinstance(error, Slow) else "failed"] += 1
            faults[fault := _named(error)] += 1
            if faults[fault] == 1:
                shown = text if len(text := ascii(drawn)) < 2 * SHOWN else f"{text[:SHOWN]} ... {text[-SHOWN:]}"
                print(f"{fault} (--seed {arguments.seed} --only {k}): {error!s:.200}\n    {shown}", flush=True)
    for tally in filter(None, (faults, counts)):
        print(", ".join(f"{count} {outcome}" for outcome, count in tally.most_common()))
    return int(bool(faults))


def _timed(read: Callable[[Input], object], drawn: Input) -> None:
    try:
        allow(SLOW)
        read(drawn)
    finally:
        allow(0)


def _named(error: BaseException) -> str:
    """By its type and its last place in the library. A failed check of the fuzzer's own goes by that of its cause."""
    places = [(Path(frame.filename), frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if own := [(path, line) for path, line in places if path.is_relative_to(LIBRARY)]:
        return f"{type(error).__name__} at {own[-1][0].relative_to(LIBRARY)}:{own[-1][1]}"
    cause = f", from {_named(error.__cause__)}" if error.__cause__ else ""
    return f"{type(error).__name__} at {places[-1][0].name}:{places[-1][1]}{cause}"
