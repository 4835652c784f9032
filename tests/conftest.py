import compileall
import gc
import logging
from pathlib import Path

import pytest

from helmholtz.api.gallery import Case


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run the first test of each file, and those marked `quick`")


def pytest_sessionstart():
    """The tests start hundreds of processes, so the package is compiled once, even where Python writes no bytecode."""
    compileall.compile_dir(Path(__file__).parent.parent / "helmholtz", quiet=2)
    gc.set_threshold(50_000, 20, 20)  # as in the worker: SymPy allocates much and leaves few cycles


def pytest_collection_modifyitems(config, items):
    """The tests of one case of the gallery run in a row, so that one process answers it for all of them."""
    if config.getoption("quick"):
        chosen = _quick(items)
        config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
        items[:] = [item for item in items if item in chosen]
    items.sort(key=_case_of)


def _quick(items):
    """A test by Hypothesis is passed over, since it is many tests."""
    first = {item.path: item for item in reversed(items) if not hasattr(item.function, "hypothesis")}
    return {*first.values(), *(item for item in items if item.get_closest_marker("quick"))}


def _case_of(item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return next((case.name for case in parameters if isinstance(case, Case)), "")


@pytest.fixture(autouse=True)
def no_check_fails(caplog):
    """The library drops a result that fails its own check, and logs an error. No test may pass over that."""
    yield
    own = [record for record in caplog.get_records("call") if record.name == "helmholtz"]
    assert not [record.getMessage() for record in own if record.levelno >= logging.ERROR]
