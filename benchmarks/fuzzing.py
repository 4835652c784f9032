"""What the fuzzers share: the loop with its limits, and a way to damage a text."""

import argparse
import random
import re
import signal
import time
import traceback
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from helmholtz.errors import InputError

SLOW = 2.0  # seconds of CPU, for one input
SHOWN = 1000  # characters from each end of a long input
ROOT = Path(__file__).parent.parent
Input = TypeVar("Input")


class Slow(BaseException):
    pass


def _interrupt(*_: object) -> None:
    raise Slow


def allow(seconds: float) -> None:
    """Of CPU, from now on. Zero lifts the limit."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


def damaged(rng: random.Random, text: str, other: str, odd: Sequence[str]) -> str:
    """With pieces dropped, repeated, swapped, or taken from the `other` text or from the `odd` ones."""
    pieces, foreign = (re.findall(r"\w+|\s+|.", x) for x in (text, other))
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        k = rng.choice([k for k, piece in enumerate(pieces) if piece.strip(" ")] or [0])
        alike = [piece for piece in pieces if piece.isalnum() == pieces[k].isalnum()]
        pieces[k] = rng.choice(["", pieces[k] * 2, *rng.choices(alike, k=3), rng.choice(foreign), rng.choice(odd)])
    return "".join(pieces)


def fuzz(description: str | None, draw: Callable[[random.Random], Input], read: Callable[[Input], object]) -> int:
    """The exit status: 1 unless each input is read, or refused with `InputError`, in time. A fault is shown once."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("seconds", type=float, help="of CPU")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, end = random.Random(arguments.seed), time.process_time() + arguments.seconds
    counts, seen = Counter[str](), set[str]()
    signal.signal(signal.SIGPROF, _interrupt)
    while time.process_time() < end:
        drawn = draw(rng)
        try:
            try:
                allow(SLOW)
                read(drawn)
            finally:
                allow(0)
            counts["read"] += 1
        except InputError:
            counts["refused"] += 1
        except (Exception, Slow) as error:
            counts["slow" if isinstance(error, Slow) else "crashed"] += 1
            frames = traceback.extract_tb(error.__traceback__)
            last = ([frame for frame in frames if "helmholtz" in frame.filename] or frames)[-1]
            if (fault := f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}") not in seen:
                seen.add(fault)
                shown = text if len(text := ascii(drawn)) < 2 * SHOWN else f"{text[:SHOWN]} ... {text[-SHOWN:]}"
                print(f"{fault}: {error!s:.200}\n    {shown}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
    return int(bool(seen))
