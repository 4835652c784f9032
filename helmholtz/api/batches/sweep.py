"""One verb over many problems, on all cores or on any executor."""

import contextlib
import os
import queue
import threading
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from typing import Any

from helmholtz.api.batches.journal import Journal
from helmholtz.api.batches.tasks import Record, Task, line, perform, tasks
from helmholtz.api.calling import DEFAULT_TIMEOUT
from helmholtz.api.table import batched
from helmholtz.errors import InputError, OutputError
from helmholtz.runtime import worker

IN_FLIGHT = 2000  # tasks handed to the executor at a time
MAX_WORKERS = 256
Submit = Callable[[Task], Future[Record]]


def batch(
    problems: Any,
    command: str = "solve",
    *,
    grid: Mapping[Any, Any] | None = None,
    output: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Callable[[int, int], None] | None = None,
    **keys: Any,
) -> tuple[Record, ...]:
    """Run a command on many problems, each within `timeout`, and return their JSON objects in the order given.

    `problems` are files, folders, cases or anything else that a verb takes; a list of equations is one problem,
    unless they are SymPy's and none holds the function of another.
    `grid` maps parameters to their values, and each problem is run at every point of the product. With `output`,
    each result is appended to that JSON Lines file as it arrives, and a second call does only what is missing.
    The work is done by `workers` local processes, by an `executor`, or by the Dask cluster at `scheduler`.
    `progress(done, total)` is called as it goes. A bad problem gets a line with `error`, and raises nothing.

    The other `keys` are those of the command, except `report` and `overwrite`.

    >>> [line["grid"] for line in helmholtz.batch("x'' = -k*x", "decide", grid={"k": [1, 2]}, workers=1)]
    [{'k': '1'}, {'k': '2'}]
    """
    where = {"workers": workers, "executor": executor, "scheduler": scheduler}
    lines = records(problems, command, grid=grid, output=output, timeout=timeout, progress=progress, **where, **keys)
    found: dict[int, Record] = {}
    try:
        found.update(lines)
    except OutputError as error:
        found.update([error.result] if error.result else [])
        error.result = tuple(found[i] for i in sorted(found))
        raise
    return tuple(found[i] for i in sorted(found))


def records(
    problems: Any,
    command: str,
    *,
    timeout: float,
    grid: Any = None,
    output: Any = None,
    progress: Any = None,
    workers: Any = None,
    executor: Any = None,
    scheduler: Any = None,
    **keys: Any,
) -> Iterator[tuple[int, Record]]:
    """Each problem's position and line, as they arrive, beginning with those that `output` holds.

    The pair that cannot be appended there is the `result` of an `OutputError`.
    """
    if command not in batched():
        raise InputError(f"batch runs one of {', '.join(batched())}, not {command}")
    if sum(place is not None for place in (workers, executor, scheduler)) > 1:
        raise InputError("give only one of workers, executor and scheduler")
    keys = {key: value for key, value in keys.items() if value is not None}
    if single := sorted(keys.keys() & {"report", "proof", "overwrite"}):
        raise InputError(f"batch does not use `{single[0]}`: its answers are lines of JSON")
    every = tasks(problems, command, grid or {}, keys, worker.checked_timeout(timeout))
    with contextlib.ExitStack() as stack:
        submit = stack.enter_context(_submitter(workers, executor, scheduler))
        journal = None if output is None else stack.enter_context(contextlib.closing(Journal(output, every)))
        done = journal.done if journal else {}
        yield from ((i, done[task.label["id"]]) for i, task in enumerate(every) if task.label["id"] in done)
        missing = {i: task for i, task in enumerate(every) if task.label["id"] not in done}

        def tell(left: int) -> None:
            if progress:
                progress(len(every) - left, len(every))

        for i, record in stack.enter_context(contextlib.closing(_as_completed(missing, submit, tell))):
            if journal:
                try:
                    journal.append(record := journal.located(record, every[i]))
                except OutputError as error:
                    error.result = i, record
                    raise
            yield i, record


def _as_completed(
    missing: dict[int, Task], submit: Submit, tell: Callable[[int], None]
) -> Generator[tuple[int, Record], None, None]:
    waiting = list(reversed(missing))
    running: dict[Future[Record], int] = {}
    finished: queue.SimpleQueue[Future[Record]] = queue.SimpleQueue()
    try:
        while waiting or running:
            while waiting and len(running) < IN_FLIGHT:
                future = submit(missing[i := waiting.pop()])
                running[future] = i
                future.add_done_callback(finished.put)
            tell(len(waiting) + len(running))
            try:
                future = finished.get(timeout=worker.TICK)
            except queue.Empty:
                continue
            i = running.pop(future)
            try:
                record = future.result()
            except Exception as error:
                record = line(missing[i], error=_fault(error))
            yield i, record
        tell(0)
    finally:
        for future in running:
            future.cancel()


def _fault(error: Exception) -> str:
    if isinstance(error, CancelledError):
        return "the executor dropped this problem: it was shut down, or its scheduler was lost. Run the batch again"
    if isinstance(error, OutputError):
        return str(error)
    return f"the executor failed: {type(error).__name__}: {error}"


@contextlib.contextmanager
def _submitter(workers: int | None, executor: Executor | None, scheduler: str | None) -> Iterator[Submit]:
    if executor is not None:
        yield lambda task: executor.submit(perform, task)
    elif scheduler is not None:
        with _dask_client(scheduler) as client:
            cluster = client.get_executor(pure=False)
            yield lambda task: cluster.submit(perform, task)
    else:
        over = threading.Event()

        def stop_if_over(_: str) -> None:
            if over.is_set():
                raise KeyboardInterrupt

        # Each thread only waits on a worker process, which does the work.
        with ThreadPoolExecutor(_cores() if workers is None else _checked(workers)) as threads:
            try:
                yield lambda task: threads.submit(perform, task, stop_if_over)
            finally:
                over.set()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _checked(workers: object) -> int:
    most = max(MAX_WORKERS, _cores())
    if not isinstance(workers, int) or not 1 <= workers <= most:
        raise InputError(f"the number of workers must be from 1 to {most}, not {workers}")
    return workers


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install 'helmholtz-solver[cluster]'") from None
    if not address.strip():
        raise InputError("the scheduler's address is empty")
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
