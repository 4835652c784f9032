"""The engine that tries methods, on methods that do nothing but count."""

import logging
import pickle

import pytest

from helmholtz.algebra.field import Field
from helmholtz.errors import CheckFailed, InputError, TooLarge, Undecided
from helmholtz.pde.reasons import Outcome
from helmholtz.pde.search import Method, Rung, Search, Step


@pytest.fixture
def search():
    return Search(Field([]))


def giving(*solutions, **bounds):
    return Rung(len(solutions), lambda: solutions, **bounds)


def failing(error, *before):
    def solve():
        yield from before
        raise error

    return Rung(1, solve)


def costing(search, cost, solution, **bounds):
    return Rung(1, lambda: search.field.spend(cost) or [solution], **bounds)


def method(name, *rungs, **bounds):
    return Method(name, lambda: rungs, **bounds)


def causes(search):
    return [(a.name, a.outcome) for a in search.abandoned]


def test_rungs_run_in_the_order_of_the_table_and_are_recorded(search):
    assert list(search.run([method("a", giving(1), giving()), method("b", giving(2, 3))])) == [1, 2, 3]
    assert search.steps == [Step(name, Outcome.SOLVED, size) for name, size in [("a", 1), ("a", 0), ("b", 2)]]
    assert search.finished == ["a", "b"] and search.abandoned == ()


def test_nothing_is_made_once_the_caller_has_enough(search):
    made, kept = [], []

    def rungs(first):
        for k in range(first, 100):
            made.append(k)
            yield giving(k)

    for k in search.run([Method("a", rungs), Method("b", rungs)], 5, wants=lambda _: len(kept) < 2):
        kept.extend([k])
    assert made == kept == [5, 6]
    assert search.finished == [] and search.abandoned == ()


def test_a_rung_over_its_limit_is_never_begun(search):
    large = Rung(11, lambda: pytest.fail("begun"), limit=10)
    assert list(search.run([method("a", large, large._replace(size=12), giving(1, limit=1))])) == [1]
    assert search.abandoned == ("the method `a`: too many trial functions (11)",) and search.finished == []
    assert pickle.loads(pickle.dumps(search.abandoned))[0].size == 11


def test_a_rung_that_passes_its_work_makes_way_for_the_next(search):
    rungs = [costing(search, work, work, work=10_000) for work in (9000, 11_000, 8000)]
    assert list(search.run([method("a", *rungs)])) == [9000, 8000]
    assert causes(search) == [("a", Outcome.TOO_MUCH_WORK)]


def test_the_rungs_of_a_method_share_its_work_and_the_next_method_has_its_own(search):
    rungs = [costing(search, 4000, k) for k in range(3)]
    table = [method("a", *rungs, giving("free"), work=10_000), method("b", *rungs[:2], work=10_000)]
    assert list(search.run(table)) == [0, 1, 0, 1]
    assert causes(search) == [("a", Outcome.TOO_MUCH_WORK)] and search.finished == ["b"]


def test_making_a_rung_is_bounded_and_taking_its_solutions_is_not(search):
    def rungs():
        yield giving(1)
        search.field.spend(1)
        yield giving(2)

    def take(solutions, _):
        search.field.spend(20_000)
        return solutions

    assert list(search.run([Method("a", rungs, work=10_000)], take=take)) == [1]
    assert search.steps[-1] == Step("a", Outcome.TOO_MUCH_WORK)


def test_what_a_rung_gave_before_it_was_abandoned_is_kept(search):
    assert list(search.run([method("a", failing(TooLarge(), 1, 2))])) == [1, 2]
    assert causes(search) == [("a", Outcome.TOO_MUCH_WORK)]


def test_a_method_that_does_not_apply_is_neither_finished_nor_abandoned(search):
    assert list(search.run([method("a", failing(Undecided()), giving(1))])) == [1]
    assert search.finished == [] and search.abandoned == ()


def test_a_failed_check_is_reported_and_bad_input_is_raised(search, caplog):
    assert list(search.run([method("a", failing(CheckFailed())), method("b", giving(1))])) == [1]
    assert causes(search) == [("a", Outcome.CHECK_FAILED)]
    assert [r.levelno for r in caplog.records if "check failed" in r.message] == [logging.ERROR]
    caplog.clear()
    with pytest.raises(InputError):
        list(search.run([method("c", failing(InputError()))]))


def test_a_single_step_is_bounded_and_recorded(search):
    for name, work in ("a", 9000), ("b", 11_000):
        with search.attempt(name, 10_000):
            search.field.spend(work)
    assert search.steps == [Step("a", Outcome.SOLVED), Step("b", Outcome.TOO_MUCH_WORK)]
    search.field.spend(10**9)  # no bound is left behind
