"""Running the command with the toy questions in place of the real ones."""

import os
import subprocess
import sys
import time
from pathlib import Path

TESTS = Path(__file__).parent.parent
MAIN = (
    # A shell's background job inherits an ignored SIGINT, and the tests of Ctrl-C must pass there too.
    "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    "import sys; from helmholtz.api import calling; from helmholtz.cli.main import main; "
    "calling.QUESTIONS = 'toy_questions'; "
    "status = main(); assert 'sympy' not in sys.modules; sys.exit(status)"
)


def start(*words, code=MAIN, env=(), **settings):
    paths = os.pathsep.join([str(TESTS), str(TESTS.parent)])
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | settings
    environment = os.environ | {"PYTHONPATH": paths} | dict(env)
    return subprocess.Popen([sys.executable, "-c", code, *map(str, words)], env=environment, **settings)


def eventually(condition, seconds=60):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)


def running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")
