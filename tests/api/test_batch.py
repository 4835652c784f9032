"""Batches: isolation, resuming, and other people's executors."""

import json
import multiprocessing
import os
import pathlib
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
import sympy as sp
from toy_questions.running import TESTS, eventually, running, start

import helmholtz
from helmholtz.api import calling
from helmholtz.api.batches import tasks

NAP = "x'' = a_nap + b_answer + k"


@pytest.fixture(autouse=True)
def toy_questions(monkeypatch, tmp_path):
    monkeypatch.setattr(calling, "QUESTIONS", "toy_questions")
    monkeypatch.chdir(tmp_path)


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def written(path):
    return path.read_text().count("\n") if path.exists() else 0


def test_a_bad_problem_costs_only_itself(tmp_path):
    forces = {"a": "-x", "b": "(", "c": "a_abort", "d": "a_bug", "e": "a_hang", "f": "-2*x"}
    for name, force in forces.items():
        (tmp_path / f"{name}.txt").write_text(f"x'' = {force}")
    records = helmholtz.batch(".", timeout=4, workers=2)  # room for a worker that starts on a busy machine
    assert [(r["file"], r["status"]) for r in records] == list(zip([f"{n}.txt" for n in forces], [0, 2, 3, 4, 3, 0]))
    assert "b.txt" in records[1]["error"] and "oops" in records[3]["error"] and "crashed" in records[2]["reason"]


def test_a_grid_is_exact_and_workers_are_reused():
    records = helmholtz.batch("x'' = -k*x + m", grid={"k": "0:0.3:4", "m": [0, 0.1]}, workers=1)
    assert [r["grid"]["k"] for r in records[::2]] == ["0", "1/10", "1/5", "3/10"]
    assert records[-1]["system"]["values"] == {"k": "0.3", "m": "0.1"}
    assert len({r["pid"] for r in records}) == 1


def test_a_rerun_does_only_what_is_missing_or_changed(tmp_path):
    output = tmp_path / "out.jsonl"
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text("x'' = -x")
    first = helmholtz.batch(".", output=output, workers=1)
    output.write_text(output.read_text()[:-40])
    (tmp_path / "b.txt").write_text("x'' = -2*x")
    second = helmholtz.batch(tmp_path, output=output)
    assert second[0] == first[0] and second[1]["system"]["accelerations"] == {"x": "-2*x"} and second[2] != first[2]
    assert sorted(lines(output), key=lambda r: os.path.basename(r["file"])) == list(second)


def test_more_time_redoes_what_was_cut_short(tmp_path):
    assert not helmholtz.batch(NAP, output="out.jsonl", timeout=1e-9)[0]["complete"]
    assert helmholtz.batch(NAP, output="out.jsonl")[0]["complete"] and written(tmp_path / "out.jsonl") == 1


def test_a_foreign_output_is_left_alone(tmp_path):
    output = tmp_path / "out.jsonl"
    helmholtz.batch(NAP, output=output)
    with pytest.raises(helmholtz.InputError, match="other options"):
        helmholtz.batch(NAP, output=output, degree=2)
    damaged = json.dumps(lines(output)[0] | {"timeout": [], "complete": False}) + "\n"
    for content in "my notes", '{"file": "mine"}\n', damaged:
        output.write_text(content)
        with pytest.raises(helmholtz.InputError, match="left alone"):
            helmholtz.batch(NAP, output=output)
        assert output.read_text() == content


@pytest.mark.parametrize(
    "problems, keys, cause",
    [
        ("missing.toml", {}, "no file"),
        (".", {}, "no .toml"),
        ([NAP, "."], {}, "either files"),
        (NAP, {"command": "compare"}, "one of"),
        (NAP, {"workers": 0}, "workers"),
        (NAP, {"grid": {"k": "0:1"}}, "START:STOP:COUNT"),
        (NAP, {"grid": {"k": "1,,2"}}, "empty"),
        (NAP, {"grid": {"k": "0:1:9999", "m": "0:1:9999"}}, "at most"),
        (NAP, {"grid": {"k": [1]}, "values": {"k": 2}}, "both"),
    ],
)
def test_refusals(problems, keys, cause):
    with pytest.raises(helmholtz.InputError, match=cause):
        helmholtz.batch(problems, **keys)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_after_a_kill_and_a_rerun_each_result_is_there_once(tmp_path, stop):
    output = tmp_path / "out.jsonl"
    words = "batch", NAP, "--grid", "k=1:60:60", "--output", output, "--workers", 2
    with start(*words) as process:
        eventually(lambda: written(output) >= 3)
        process.send_signal(signal.SIGSTOP)
        with pytest.raises(helmholtz.InputError, match="another batch"):
            helmholtz.batch(NAP, output=output)
        process.send_signal(getattr(signal, stop))
        process.send_signal(signal.SIGCONT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    before = written(output)
    assert before < 60 and start(*words).communicate(timeout=120) == ("", "helmholtz: 60 answered\n")
    assert sorted(int(r["grid"]["k"]) for r in lines(output)) == list(range(1, 61))
    assert not any(running(pid) for pid in {r["pid"] for r in lines(output)})


@pytest.mark.parametrize(
    "executor", [ThreadPoolExecutor, lambda n: ProcessPoolExecutor(n, multiprocessing.get_context("spawn"))]
)
def test_any_executor(executor):
    with executor(1) as pool:
        records = helmholtz.batch([["x'' = a_abort"], {"equations": ["x'' = -x"]}], executor=pool)
    assert [r["status"] for r in records] == [3, 0]


def test_a_file_travels_with_its_task(tmp_path):
    (tmp_path / "p.txt").write_text("x'' = -3*x")
    (task,) = tasks.tasks("p.txt", "solve", {}, {}, 60)
    (tmp_path / "p.txt").unlink()
    assert tasks.perform(task)["system"]["accelerations"] == {"x": "-3*x"}


def test_a_dask_cluster_that_loses_a_worker(tmp_path):
    distributed = pytest.importorskip("distributed")
    output, quiet = tmp_path / "out.jsonl", {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=0, processes=False, scheduler_kwargs={"dashboard": False}, **local
    ) as cluster:
        address = cluster.scheduler_address
        join = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1", "--nthreads", "1"]
        join += ["--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(TESTS), str(TESTS.parent)])}
        members = [subprocess.Popen(join, env=environment, **quiet) for _ in range(2)]

        def kill_one_midway(done, total):
            if done >= 10 and members[0].poll() is None:
                members[0].kill()

        try:
            eventually(lambda: len(cluster.scheduler.workers) == 2, 120)
            helmholtz.batch(NAP, grid={"k": range(40)}, output=output, scheduler=address, progress=kill_one_midway)
            assert members[0].poll() is not None
        finally:
            for member in members:
                member.kill()
                member.wait()
    assert sorted((int(r["grid"]["k"]), r["status"]) for r in lines(output)) == [(k, 0) for k in range(40)]


def test_sympy_equations_are_one_problem_and_a_bad_model_has_its_own_line():
    x, y = (sp.Function(name)(t := sp.Symbol("t")) for name in "xy")
    system = [sp.Eq(x.diff(t, 2), sp.Symbol("b_answer") + y), sp.Eq(y.diff(t, 2), x)]
    assert len(helmholtz.batch(system)) == 1
    assert len(helmholtz.batch([sp.Eq(x.diff(t, 2), x), sp.Eq(y.diff(t, 2), y)])) == 2
    assert len(helmholtz.batch((sp.eye(2), sp.Matrix([y, x])), coordinates=[x, y])) == 1
    first, bad, again = helmholtz.batch([system, [sp.Eq(x.diff(t, 2), sp.I * x)], system])
    assert bad["status"] == 2 and first["status"] == again["status"] != 2


def test_models_that_print_alike_have_different_ids():
    x = sp.Function("x")(t := sp.Symbol("t"))
    models = [[sp.Eq(x.diff(t, 2), sp.Symbol("k", **kind) * x)] for kind in ({"positive": True}, {"negative": True})]
    assert len({record["id"] for record in helmholtz.batch(models)}) == 2


def test_a_whole_json_file_is_not_taken_for_a_cut_line(tmp_path):
    (mine := tmp_path / "mine.json").write_text(text := '{"file": "notes.txt"}')
    with pytest.raises(helmholtz.InputError, match="left alone"):
        helmholtz.batch(NAP, output=mine)
    assert mine.read_text() == text


@pytest.mark.parametrize("keys", [{"grid": "k=1,2"}, {"grid": {"k": [1]}, "values": "m=2"}, {"output": True}])
def test_a_setting_of_the_wrong_type_is_bad_input(keys):
    with pytest.raises(helmholtz.InputError, match="expected"):
        helmholtz.batch(NAP, **keys)


@pytest.mark.parametrize("has_paths", [True, False], ids=["today's journal", "an earlier release's"])
@pytest.mark.parametrize("output", ["old/out.jsonl", "out.jsonl"], ids=["inside", "outside"])
@pytest.mark.parametrize("is_absolute", [True, False])
def test_a_moved_folder_resumes_and_keeps_no_stale_line(tmp_path, output, has_paths, is_absolute):
    root = tmp_path if is_absolute else pathlib.Path()
    for name in "a/p", "b/p", "q":
        (path := tmp_path / f"old/{name}.txt").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"x'' = -{name[0]}*x")
    helmholtz.batch(root / "old", output=output, workers=1)
    marked = [{k: v for k, v in line.items() if has_paths or k != "path"} for line in lines(tmp_path / output)]
    (tmp_path / output).write_text("".join(json.dumps(line | {"seconds": -1}) + "\n" for line in marked))
    (tmp_path / "old").rename("new")
    (tmp_path / "new/b/p.txt").write_text("x'' = -2*x")
    found = helmholtz.batch(root / "new", output=(output := output.replace("old", "new")), workers=1)
    assert [(r["system"]["accelerations"]["x"], r["seconds"] < 0) for r in found] == [
        ("-a*x", True),
        ("-2*x", False),
        ("-q*x", True),
    ]
    assert sorted(lines(tmp_path / output), key=lambda r: r["file"]) == list(found)


def test_a_copied_folder_resumes_but_a_namesake_elsewhere_is_another_problem(tmp_path, monkeypatch):
    (tmp_path / "one").mkdir()
    (tmp_path / "one/p.txt").write_text("x'' = -x")
    helmholtz.batch("one", output="one/out.jsonl")
    shutil.copytree("one", "two")
    (tmp_path / "two/p.txt").write_text("x'' = -2*x")
    assert list(helmholtz.batch("two", output="two/out.jsonl")) == lines(tmp_path / "two/out.jsonl")
    for folder in "one", "two":
        monkeypatch.chdir(tmp_path / folder)
        helmholtz.batch(".", output="../both.jsonl")
    assert written(tmp_path / "both.jsonl") == 2


def test_a_number_is_one_point_however_it_is_spelled(tmp_path):
    first = helmholtz.batch("x'' = -k*x", grid={"k": ["1/2", 0.5, "5e-1", 1, "1.0"]}, output="out.jsonl")
    again = helmholtz.batch("x'' = -k*x", grid={"k": "0.50,2/2,1.5"}, output="out.jsonl")
    assert [r["grid"]["k"] for r in first] == ["1/2", "1"] and written(tmp_path / "out.jsonl") == 3
    assert [r["seconds"] for r in again[:2]] == [r["seconds"] for r in first]


def test_the_matrices_of_one_structure_are_one_problem():
    (line,) = helmholtz.batch((np.eye(2), np.array([[2, -1], [-1, 2]])), workers=1)
    assert "error" not in line
