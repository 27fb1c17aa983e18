"""The time and peak memory of a whole process."""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# A child's peak starts at its parent's size, so a small process starts the command.
_LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
output = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True, check=True).stdout
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([time.perf_counter() - start, peak, output]))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak: int
    """Resident bytes."""
    output: str


def python(*arguments: object) -> Cost:
    command = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Cost(*json.loads(done.stdout))


def seqsvm(*arguments: object) -> Cost:
    return python("-m", "seqsvm", *arguments, "--no-cache", "--quiet")


def quickest_of(rounds: int, *processes: Callable[[], Cost]) -> list[Cost]:
    """Each one's quickest run. They run in turn, so that a slow spell of the machine falls on them all."""
    costs = [[process() for process in processes] for _ in range(rounds)]
    return [min(runs, key=lambda cost: cost.seconds) for runs in zip(*costs, strict=True)]
