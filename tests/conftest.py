import logging

import pytest


@pytest.fixture(autouse=True)
def no_check_fails(caplog):
    """The library drops a result that fails its own check, and logs an error. No test may pass over that."""
    yield
    own = [record for record in caplog.get_records("call") if record.name == "helmholtz"]
    assert not [record.getMessage() for record in own if record.levelno >= logging.ERROR]
