"""Pipes, file systems and terminals that do not behave."""

import contextlib
import errno
import io
import json
import os
import stat
import subprocess
import sys
import threading
from concurrent.futures import Executor, Future

import filelock
import numpy as np
import pytest
import scipy.optimize

import helmholtz
from helmholtz.algebra.semidefinite import vanishing_combination
from helmholtz.cli import terminal
from helmholtz.cli.main import _is_problem_file
from helmholtz.runtime import worker

COMMAND = [sys.executable, "-m", "helmholtz"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")


def shell(words, **keys):
    return subprocess.run(["sh", "-c", f'"$@" {words}', "sh", *COMMAND], capture_output=True, timeout=60, **keys)


def test_a_pipe_that_never_ends_is_within_the_budget():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "decide", "-", "--timeout", "0.5"], **pipes) as process:
        assert process.wait(60) == 3 and b"before the piped problem" in process.stdout.read()


@posix
def test_closed_and_full_streams():
    closed = shell("decide free/henon-heiles >&-")
    assert closed.returncode == 4 and b"closed" in closed.stderr and b"Traceback" not in closed.stderr
    if os.path.exists("/dev/full"):
        assert shell("decide 'x = (' 2>/dev/full").returncode == 2
        assert b"variational" in shell("decide free/henon-heiles --verbose 2>/dev/full").stdout


@posix
def test_output_is_utf_8_whatever_the_locale(tmp_path):
    (tmp_path / "p.toml").write_text("title = 'Hénon θ'\nequations = [\"x'' = -x\"]", encoding="utf-8")
    done = shell("decide p.toml", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "Hénon θ" in done.stdout.decode("utf-8")


def test_a_terminal_without_a_size_shows_no_progress(monkeypatch):
    class Nul(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", Nul())
    monkeypatch.setattr(terminal, "QUIET", 0)
    terminal.ProgressLine()("working")
    assert not sys.stderr.getvalue()


@posix
def test_a_replaced_report_keeps_its_mode_and_may_have_a_long_name(tmp_path):
    report = tmp_path / f"{'r' * 245}.html"
    report.touch(mode=0o600)
    helmholtz.decide("x'' = -x", report=report, overwrite=True)
    assert stat.S_IMODE(report.stat().st_mode) == 0o600 and "variational" in report.read_text(encoding="utf-8")
    assert list(tmp_path.iterdir()) == [report]
    with pytest.raises(helmholtz.InputError, match="too long"):
        helmholtz.decide("x'' = -x", report=tmp_path / ("r" * 300))


def test_a_second_batch_in_the_same_process_is_refused(tmp_path):
    output, refusals = tmp_path / "out.jsonl", []

    def second():
        with pytest.raises(helmholtz.InputError, match="another batch") as refusal:
            helmholtz.batch("x'' = -k*x", "decide", grid={"k": [1, 2]}, output=output)
        refusals.append(refusal)

    def meanwhile(*_):
        (thread := threading.Thread(target=second)).start()
        thread.join()

    helmholtz.batch("x'' = -k*x", "decide", grid={"k": [1, 2]}, output=output, workers=1, progress=meanwhile)
    assert refusals and len(output.read_text().splitlines()) == 2


def test_a_file_system_without_locks_gets_a_warning(tmp_path, monkeypatch, caplog):
    def refuse(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(filelock.FileLock, "acquire", refuse)
    assert helmholtz.batch("x'' = -x", "decide", output=tmp_path / "out.jsonl")[0]["verdict"] == "variational"
    assert "cannot be locked" in caplog.text


def test_a_lost_scheduler_is_named():
    class Lost(Executor):
        def submit(self, *_):
            (future := Future()).cancel()
            return future

    assert "scheduler was lost" in helmholtz.batch("x'' = -x", executor=Lost())[0]["error"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_an_idle_worker_holds_no_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    helmholtz.decide("x'' = -x")
    assert os.readlink(f"/proc/{worker._idle[-1].process.pid}/cwd") == "/"


def test_least_squares_that_do_not_converge_prove_nothing(monkeypatch):
    def fail(*_):
        raise RuntimeError("Maximum number of iterations reached.")

    monkeypatch.setattr(scipy.optimize, "nnls", fail)
    assert vanishing_combination([(0, (1,))], np.zeros((1, 1, 1, 1))) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("```toml\nequations = [\"x'' = -x\"]\n```", "Markdown fence"),
        ("equations = [“x'' = -x”]", "curly quotes"),
        ("equations =\u00a0[\"x'' = -x\"]", "no-break"),
    ],
)
def test_toml_from_a_page_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "p.toml").write_text(text, encoding="utf-8")
    with pytest.raises(helmholtz.InputError, match=cause):
        helmholtz.load(tmp_path / "p.toml")


@contextlib.contextmanager
def room_for(size):
    """Files cannot grow past this size, as on a full disk."""
    resource = pytest.importorskip("resource")
    worker.warm("helmholtz.questions.decide")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_report_without_room_leaves_the_old_one_and_keeps_the_answer(tmp_path):
    (page := tmp_path / "page.html").write_text("old")
    with pytest.raises(helmholtz.OutputError, match=r"cannot write .*page\.html") as failure, room_for(100):
        helmholtz.decide("x'' = -x", report=page, overwrite=True)
    assert failure.value.result.verdict == "variational" and failure.value.errno == errno.EFBIG
    assert page.read_text() == "old" and list(tmp_path.iterdir()) == [page]


def test_a_batch_without_room_leaves_whole_lines_and_resumes(tmp_path):
    keys = {"grid": {"k": range(1, 9)}, "output": (output := tmp_path / "out.jsonl"), "workers": 1}
    with pytest.raises(helmholtz.OutputError, match=r"cannot write .*out\.jsonl") as failure, room_for(3000):
        helmholtz.batch("x'' = -k*x", "decide", **keys)
    *kept, unwritten = failure.value.result
    assert kept == list(map(json.loads, output.read_text().splitlines())) != [] and unwritten["verdict"]
    assert list(helmholtz.batch("x'' = -k*x", "decide", **keys)[: len(kept)]) == kept


@posix
@pytest.mark.parametrize(
    "words", ["decide free/henon-heiles --report r.html", "batch free/henon-heiles --command decide --output o.jsonl"]
)
def test_the_command_without_room_says_so_once_and_prints_the_answer(tmp_path, words):
    script = ["sh", "-c", f'ulimit -f 0; "$@" {words}', "sh", *COMMAND]
    done = subprocess.run(script, capture_output=True, timeout=60, cwd=tmp_path)
    assert done.returncode == 4 and b"variational" in done.stdout
    assert done.stderr.startswith(b"helmholtz: cannot write") and done.stderr.count(b"\n") == 1


@pytest.mark.parametrize(
    "text, is_toml",
    [
        ('bivector = { "x,y" = "z" }', True),
        ('[bivector]\n"x,y" = 1', True),
        ('"equations" = ["x\'\' = 0"]', True),
        ("bivector = {\n'x,y' = 1", True),
        ("equations = [  # two\n  \"x'' = 0\"\n  \"y'' = 0\"]", True),
        ("equations =\u00a0[“x'' = 0”]", True),
        ("# my equations = these\nx'' = -x", False),
        ("k = 2\nv = [x', y']\nx'' = -k*x", False),
        ('x" = -x', False),
    ],
)
def test_piped_text_tells_its_format(text, is_toml):
    assert _is_problem_file(text) is is_toml
