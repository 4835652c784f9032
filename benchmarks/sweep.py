"""A sweep of two-degree systems through `decide`: one worker against two, then a kill and a rerun.

python benchmarks/sweep.py [--count 1000] [--need 1.6]
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SYSTEM = "x'' = -x - 2*a*x*y", "y'' = -y - b*x^2 - y^2"


def command(count: int, workers: int, output: Path) -> list[str]:
    rows = max(k for k in range(2, math.isqrt(count) + 1) if count % k == 0)
    grid = "--grid", f"a=1:{count // rows}:{count // rows}", "--grid", f"b=0:{rows - 1}:{rows}"
    flags = "--command", "decide", "--workers", str(workers), "--output", str(output)
    return [sys.executable, "-m", "helmholtz", "batch", *SYSTEM, *grid, *flags]


def timed(words: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(words, check=True)
    return time.perf_counter() - start


def verdicts(output: Path) -> list[tuple[str, str]]:
    records = map(json.loads, output.read_text().splitlines())
    return sorted((json.dumps(record["grid"]), record["verdict"]) for record in records)


def killed_midway(words: list[str], output: Path, count: int) -> int:
    written = 0
    with subprocess.Popen(words) as process:
        while written < count // 2 and process.poll() is None:
            time.sleep(0.1)
            written = output.read_text().count("\n") if output.exists() else 0
        process.kill()
    return written


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=1000, help="how many systems; not a prime")
    parser.add_argument("--need", type=float, default=0, help="fail below this speed-up")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        one, two, resumed = (Path(folder, f"{name}.jsonl") for name in ("one", "two", "resumed"))
        slow, fast = timed(command(options.count, 1, one)), timed(command(options.count, 2, two))
        print(f"{options.count} systems: {slow:.1f} s on one worker, {fast:.1f} s on two, {slow / fast:.2f}x")
        written = killed_midway(command(options.count, 2, resumed), resumed, options.count)
        timed(command(options.count, 2, resumed))
        same = verdicts(one) == verdicts(two) == verdicts(resumed) and len(set(verdicts(resumed))) == options.count
        print(f"killed after {written} and rerun: {'each result exactly once' if same else 'THE RESULTS DIFFER'}")
    sys.exit(not same or slow / fast < options.need)


if __name__ == "__main__":
    main()
