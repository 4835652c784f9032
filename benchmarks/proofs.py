"""How many of the worked cases get a proof, and whether it passes without helmholtz.

python benchmarks/proofs.py [--every 3] [WORD]
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import helmholtz
from helmholtz.api.gallery import Case
from helmholtz.api.table import VERBS

ALONE = "import runpy, sys; sys.modules['helmholtz'] = None; runpy.run_path(sys.argv[1], run_name='__main__')"
SECONDS = 60


def outcome(case: Case, folder: Path) -> str:
    verb, *flags = case.command.split()
    if "proof" not in VERBS[verb].keys:
        return "no script"
    keys, path = {"dissipative": True} if flags else {}, folder / "proof.py"
    try:
        getattr(helmholtz, verb)(case, proof=path, overwrite=True, **keys)
        done = subprocess.run([sys.executable, "-c", ALONE, path], capture_output=True, text=True, timeout=SECONDS)
    except helmholtz.Undecided:
        return "no script"
    except subprocess.TimeoutExpired:
        return "too slow"
    return "FAILED" if done.returncode else "passed, in part by values" if "only values" in done.stdout else "passed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="", help="a folder, or a part of a name")
    parser.add_argument("--every", type=int, default=1)
    arguments, counts = parser.parse_args(), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        for case in helmholtz.cases(arguments.word)[:: arguments.every]:
            counts[found := outcome(case, Path(folder))] += 1
            print(f"{case.name:50}{found}", flush=True)
    print(", ".join(f"{count} {found}" for found, count in counts.most_common()))
    return int(bool(counts["FAILED"] or counts["too slow"]))


if __name__ == "__main__":
    sys.exit(main())
