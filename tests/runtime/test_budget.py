"""The worker process: the budget holds, partial answers survive, and nothing is left behind."""

import os
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sympy import ImmutableMatrix, Symbol
from toy_questions.running import eventually, running, start

import helmholtz
from helmholtz.api import calling
from helmholtz.runtime import worker


@pytest.fixture(autouse=True)
def toy_questions(monkeypatch):
    monkeypatch.setattr(calling, "QUESTIONS", "toy_questions")
    worker.warm("toy_questions.solve")


def test_a_worker_is_reused_and_knows_its_deadline():
    first, second = helmholtz.solve("x'' = -x", timeout=30), helmholtz.solve("x'' = -x")
    assert first.pid == second.pid != os.getpid()
    assert first.complete and 0 < first.left < 30


def test_the_budget_ends_a_call_into_flint_and_keeps_the_answer():
    result = helmholtz.solve("x'' = a_answer + b_hang", timeout=1)
    assert result.verdict == "variational" and not result.complete
    assert "time budget of 1 s" in result.stopped and "incomplete" in str(result)
    assert not running(result.pid)


def test_no_answer_is_unknown_and_has_no_length():
    result = helmholtz.solve("x'' = a_hang", timeout=1)
    assert (result.verdict, result.exit_status, bool(result)) == ("unknown", 3, False)
    assert "time budget" in result.reason
    assert result.system.accelerations["x"] == Symbol("a_hang") and result.lagrangians == result.hessians == ()
    result = helmholtz.multipliers("x'' = 0", timeout=1e-9)
    with pytest.raises(helmholtz.Undecided, match="time budget"):
        len(result)
    with pytest.raises(AttributeError, match="verdict is unknown"):
        _ = result.basis


def test_a_budget_too_short_to_read_the_problem():
    result = helmholtz.solve("x'' = -x", timeout=1e-9)
    assert result.to_dict()["verdict"] == "unknown" and "time budget" in str(result)


@pytest.mark.parametrize("step, cause", [("abort", "crashed"), ("memory", "memory"), ("undecided", "not apply")])
def test_a_failure_keeps_the_answer_and_spares_the_next_call(step, cause):
    result = helmholtz.solve(f"x'' = a_answer + b_{step}")
    assert result.lagrangians and not result.complete and cause in result.stopped
    assert cause in helmholtz.solve(f"x'' = a_{step}").reason


@pytest.mark.skipif(sys.platform != "linux", reason="memory is read from /proc")
def test_the_budget_of_memory_ends_a_call_into_flint_and_keeps_the_answer(monkeypatch):
    monkeypatch.setenv("HELMHOLTZ_MEMORY", "0.5")
    result = helmholtz.solve("x'' = a_answer + b_hoard + c_hang")
    assert result.lagrangians and "memory budget of 0.5 GB" in result.stopped and not running(result.pid)


@pytest.mark.skipif(sys.platform != "linux", reason="memory is read from /proc")
def test_a_worker_that_holds_much_memory_is_not_kept():
    result = helmholtz.solve("x'' = a_hoard + b_answer")
    assert result.complete and not running(result.pid)


@pytest.mark.parametrize("text", ["8GB", "0", "-1", "nan"])
def test_a_budget_of_memory_that_is_no_number(monkeypatch, text):
    monkeypatch.setenv("HELMHOLTZ_MEMORY", text)
    with pytest.raises(helmholtz.InputError, match="gigabytes"):
        helmholtz.solve("x'' = 0")


def test_an_internal_error_raises_or_warns():
    with pytest.raises(helmholtz.InternalError, match="oops"):
        helmholtz.solve("x'' = a_bug")
    with pytest.warns(RuntimeWarning, match="oops"):
        assert helmholtz.solve("x'' = a_answer + b_bug").lagrangians


@pytest.mark.parametrize(
    "problem, keys",
    [("x'' = a_refuse", {}), ("x'' = (", {}), (threading.Lock(), {}), ("x'' = 0", {"degre": 2})]
    + [("x'' = 0", {"timeout": bad}) for bad in (0, -1, float("nan"), "1", None)],
)
def test_bad_input(problem, keys):
    with pytest.raises(helmholtz.InputError):
        helmholtz.solve(problem, **keys)


def test_an_interrupt_kills_the_worker_and_propagates():
    pid = helmholtz.solve("x'' = 0").pid

    def interrupt(line):
        if line == "hanging":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        helmholtz.solve("x'' = a_hang", progress=interrupt)
    assert not running(pid)


def test_concurrent_callers_get_separate_workers_which_outlive_their_threads():
    both = threading.Barrier(2)

    def ask(_):
        waits = iter([both.wait])
        return helmholtz.solve("x'' = 0", progress=lambda _: next(waits, int)()).pid

    with ThreadPoolExecutor(2) as threads:
        pids = set(threads.map(ask, range(2)))
    assert len(pids) == 2 and helmholtz.solve("x'' = 0").pid in pids


def test_an_idle_worker_that_died_is_replaced():
    pid = helmholtz.solve("x'' = 0").pid
    os.kill(pid, signal.SIGTERM)
    eventually(lambda: worker._idle[-1].process.poll() is not None)
    assert helmholtz.solve("x'' = 0").complete


def test_relative_paths_follow_the_callers_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.txt").write_text("y'' = -y")
    assert helmholtz.solve("p.txt").system.coordinates == (Symbol("y"),)
    assert helmholtz.solve(helmholtz.load("p.txt")).system.coordinates == (Symbol("y"),)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_has_its_own_worker():
    code = (
        "import os, sys, helmholtz; from helmholtz.api import calling; calling.QUESTIONS = 'toy_questions'\n"
        "ask = lambda: helmholtz.solve(\"x'' = 0\").pid\n"
        "mine = ask()\n"
        "if not os.fork(): sys.exit(ask() == mine)\n"
        "sys.exit(os.wait()[1] != 0 or ask() != mine)"
    )
    process = start(code=code)
    assert (process.communicate(timeout=120)[0], process.returncode) == ("", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the worker ends just after its deadline")
def test_the_worker_dies_with_a_killed_caller():
    with start("solve", "x'' = a_hang", "--timeout", 600) as process:
        pid = int(process.stderr.readline().split()[1])
        assert running(pid)
        process.kill()
    eventually(lambda: not running(pid), 20)


def test_results_are_immutable_and_keep_their_shape_through_pickling():
    result = helmholtz.solve("x'' = -k*x")
    assert pickle.loads(pickle.dumps(result)) == result
    assert "L = (x'^2 - x^2)/2" in str(pickle.loads(pickle.dumps(result)))
    assert isinstance(result.lagrangians, tuple) and isinstance(result.hessians[0], ImmutableMatrix)
    assert result.system.accelerations[Symbol("x")] == result.system.accelerations["x"]
    with pytest.raises(AttributeError):
        result.verdict = "no"
    with pytest.raises(TypeError):
        result.system.accelerations["x"] = 0


def test_importing_the_package_imports_no_mathematics():
    code = "import sys, helmholtz; helmholtz.solve, helmholtz.batch; print({'sympy', 'numpy'} & set(sys.modules))"
    assert start(code=code).communicate(timeout=60)[0] == "set()\n"
