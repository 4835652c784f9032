"""Every verb under the metamorphic relations: python benchmarks/metamorphic.py --count 10000 --seed 1

A problem is a drawn question, or one of the project's cases, after one to three relations. Its answer is compared with
that of the original, and the claims of both are evaluated at points of every sign. Each problem with a fault is
printed as two calls to paste. Exits 1 on a contradiction or a crash. `--only K` replays one and prints its answers.
"""

import argparse
import logging
import os
import signal
import sys
import time
import traceback
import warnings
from collections import Counter, defaultdict
from functools import lru_cache
from logging.handlers import BufferingHandler
from random import Random
from typing import Any

from questions import MAKERS

import helmholtz
from helmholtz.runtime import worker
from helmholtz.testing import Changed, Coordinates, Findings, Question, compared, evaluated
from helmholtz.testing.relations import RELATIONS

# Of every 100 problems or so. The verbs that people ask most come most often, and the costliest least.
SHARES = dict.fromkeys(MAKERS, 4) | {"solve": 16, "decide": 14, "verify": 8, "integrals": 6, "motion": 6, "compare": 6}
SHARES |= {"identify": 1, "extend": 2, "integrator": 2, "search": 3, "classify": 3}
COLUMNS = "problems", "checks", "contradictions", "crashes", "losses", "timed out", "refused", "not judged"
VARIANTS = 4  # problems that are made from one original, which is answered once
LONGEST_MOVED = 260  # characters of a call. In other coordinates a longer one would often take seconds
JUDGE_SECONDS = 5  # of CPU time, for the checks of one problem
LONGEST_LINE = 3000  # a recording is replayed with --only


class Crash(Exception):
    pass


class TooSlow(BaseException):
    """Not an Exception, so that SymPy cannot swallow it."""


def too_slow(*_: object) -> None:
    raise TooSlow


class Asked:
    """A question with its `answer` or refusal, and what is found of that by itself."""

    def __init__(self, question: Question, timeout: float) -> None:
        self.question, self.answer = question, answer_to(question, timeout)
        self.is_refused = isinstance(self.answer, Exception)
        self.is_late = "time budget" in str(getattr(self.answer, "stopped", self.answer))
        self._is_judged = self.is_refused

    def findings(self) -> Findings:
        """The first time only."""
        is_new, self._is_judged = not self._is_judged, True
        return evaluated(self.question, self.answer) if is_new else Findings()


@lru_cache(maxsize=1)
def original(seed: str, verbs: tuple[str, ...], timeout: float) -> Asked:
    rng = Random(seed)
    (verb,) = rng.choices(verbs, [SHARES[verb] for verb in verbs])
    return Asked(rng.choice(MAKERS[verb])(verb, rng), timeout)


def variant(question: Question, rng: Random, kinds: list[str]) -> tuple[Changed, list[str]]:
    relations = [kind(rng.randrange(10**6)) for kind in RELATIONS if kind.__name__ in kinds]
    relations = [relation for relation in relations if relation.applies(question)]
    chosen = rng.sample(relations, min(len(relations), rng.choice([1, 2, 3, 3])))
    if len(str(question)) > LONGEST_MOVED:
        chosen = [relation for relation in chosen if not isinstance(relation, Coordinates)] or relations[-1:]
    changed, names = Changed(question, question), []
    for relation in (relation for relation in relations if relation in chosen):
        names += [type(relation).__name__] * relation.applies(changed.question)
        changed = changed.then(relation)
    return changed, names


def answer_to(question: Question, timeout: float) -> Any:
    """The answer, or the refusal, or a `Crash`."""
    errors = BufferingHandler(sys.maxsize)
    errors.setLevel(logging.ERROR)
    logging.getLogger("helmholtz").handlers = [errors]
    worker.warm(f"helmholtz.questions.{question.verb}")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", ".*the best answer so far is kept")
            answer = question.ask(timeout)
    except (helmholtz.InputError, helmholtz.Undecided) as refusal:
        return refusal
    except Exception as error:
        return Crash("".join(traceback.format_exception(error))[-LONGEST_LINE // 2 :])
    if errors.buffer or "worker" in answer.stopped:
        return Crash(errors.buffer[0].getMessage() if errors.buffer else answer.stopped)
    return answer


def judged(changed: Changed, before: Asked, after: Asked) -> Findings:
    signal.setitimer(signal.ITIMER_VIRTUAL, JUDGE_SECONDS)
    try:
        own = before.findings() + after.findings()
        if refused := [asked.answer for asked in (before, after) if asked.is_refused]:
            return own + Findings(losses=(f"only one is refused: {refused[0]}",))
        return own + compared(changed, before.answer, after.answer)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def trial(changed: Changed, before: Asked, after: Asked) -> tuple[Counter[str], list[str]]:
    """What it adds to the table, and what there is to say."""
    if crashes := [f"CRASH {asked.answer}" for asked in (before, after) if isinstance(asked.answer, Crash)]:
        return Counter(crashes=1), crashes
    if before.is_refused and after.is_refused:
        return Counter(refused=1), [f"refused: {before.answer}"]
    try:
        found = judged(changed, before, after)
    except (TooSlow, Exception) as error:
        return Counter({"not judged": 1}), [f"not judged: {traceback.format_exception(error)[-2:]}"]
    is_late = before.is_late or after.is_late
    tally = Counter(checks=found.checks, contradictions=bool(found.contradictions))
    tally["timed out" if is_late else "losses"] = is_late or bool(found.losses)
    lines = [f"CONTRADICTION {text}" for text in found.contradictions]
    return tally, lines + (["timed out"] if is_late else [f"loss: {text}" for text in found.losses])


def main() -> int:
    kinds = [kind.__name__ for kind in RELATIONS]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no problem after so long")
    parser.add_argument("--timeout", type=float, default=10, help="of each question")
    parser.add_argument("--verbs", nargs="+", choices=list(MAKERS), default=list(MAKERS))
    parser.add_argument("--relations", nargs="+", choices=kinds, default=kinds)
    parser.add_argument("--losses", action="store_true", help="print the calls of losses, and of slow problems")
    parser.add_argument("--only", type=int, nargs="+")
    options, table, start = parser.parse_args(), defaultdict[str, Counter[str]](Counter), time.monotonic()
    signal.signal(signal.SIGVTALRM, too_slow)
    for number in options.only or range(options.count):
        if (now := time.monotonic()) - start > options.seconds:
            break
        before = original(f"{options.seed}/{number // VARIANTS}", tuple(options.verbs), options.timeout)
        changed, names = variant(before.question, Random(f"{options.seed} {number}"), options.relations)
        if before.is_late and number % VARIANTS and not options.only:
            continue  # there is nothing to compare with, and the worker would be lost again
        tally, lines = trial(changed, before, after := Asked(changed.question, options.timeout))
        if options.only:
            print(before.answer, after.answer, sep="\n\n")
        for row in changed.original.verb, "all":
            table[row].update(tally, problems=1, seconds=time.monotonic() - now)
        if (took := time.monotonic() - now) > options.timeout / 3 and options.losses:
            lines.append(f"slow: {took:.0f} s")
        if tally["contradictions"] or tally["crashes"] or options.only or (options.losses and lines):
            lines += [str(changed.original), str(changed.question)]
        if lines:
            shown = (line[:LONGEST_LINE] for line in lines)
            print(f"{number} {changed.original.verb}, {', '.join(names)}", *shown, sep="\n    ", flush=True)
    print(f"\n{'':12}", *COLUMNS, "seconds", sep="  ")
    for verb in (verb for verb in (*MAKERS, "all") if verb in table):
        print(f"{verb:12}", *(f"{table[verb][key]:{len(key)}.0f}" for key in (*COLUMNS, "seconds")), sep="  ")
    worker.shut_down()
    times = os.times()
    print(f"CPU seconds: {times.children_user:.0f} to answer, {times.user:.0f} to draw and to check")
    return int(bool(table["all"]["contradictions"] or table["all"]["crashes"]))


if __name__ == "__main__":
    sys.exit(main())
