"""What the benchmarks share: timing, and the outside tables."""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

ROOT = Path(__file__).resolve().parents[1]
BPNN = [sys.executable, "-m", "bpnn"]
# Other people's tables, listed with their credits in index.json. They stay out of the project.
SUITE = ROOT.parent / "shared" / "data" / "suite"
_STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def suite_index():
    return {entry["name"]: entry for entry in json.loads((SUITE / "index.json").read_text())}


def suite_table(name):
    """The inputs and the targets."""
    entry = suite_index()[name]
    frame = pd.read_csv(SUITE / entry["file"], keep_default_na=False, na_values=[""])
    return frame.drop(columns=entry["target"]), frame[entry["target"]]


def best_time(function, *arguments, repeats=3, clock=time.process_time):
    """The shortest of a few calls, in seconds, with BLAS on one thread."""
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = clock()
            function(*arguments)
            times.append(clock() - start)
    return min(times)


def measure(*command):
    """A program's wall time in seconds and its peak memory in MB. POSIX only."""
    # A child's peak memory starts from its parent's, so a small process is the parent.
    words = [sys.executable, "-S", "-c", _STOPWATCH, *map(str, command)]
    seconds, memory = map(float, subprocess.check_output(words).split())
    return seconds, memory / (1e6 if sys.platform == "darwin" else 1e3)


def simulated_table(rows, columns=20):
    """Friedman's first function of five columns, with noise; the other columns are idle."""
    rng = np.random.default_rng(rows)
    x = rng.random((rows, columns))
    y = (
        10 * np.sin(np.pi * x[:, 0] * x[:, 1])
        + 20 * (x[:, 2] - 0.5) ** 2
        + 10 * x[:, 3]
        + 5 * x[:, 4]
    )
    return pd.DataFrame(x).add_prefix("x").assign(y=y + rng.normal(size=rows)).round(4)
