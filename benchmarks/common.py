"""What the benchmarks share: timing, and the outside tables."""

import json
import time
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

ROOT = Path(__file__).resolve().parents[1]
# Other people's tables, listed with their credits in index.json. They stay out of the project.
SUITE = ROOT.parent / "shared" / "data" / "suite"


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
