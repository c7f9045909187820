"""The time and peak memory of one job, step by step, in a process of its own.

Run as a script, this is that process: it prints the name of each step as the job reaches it.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SAMPLE_EVERY_S = 0.05
FIRST_STEP = "Starting Python"


@dataclass
class Cost:
    """`private_gb` leaves out mapped files, which the system can drop when memory is short."""

    seconds: float = 0.0
    private_gb: float = 0.0
    resident_gb: float = 0.0


def measure(job: str, corpus: Path, out: Path, cache: Path, **options: object) -> dict[str, Cost]:
    command = [sys.executable, __file__, job, str(corpus), str(out), json.dumps(options)]
    environment = {**os.environ, "SPEECHMANI_CACHE": str(cache)}
    steps = {FIRST_STEP: (cost := Cost())}
    began = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as child:

        def watch() -> None:
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(child.pid)
                while child.returncode is None:
                    memory = process.memory_info()
                    # Only Linux says how much is mapped; elsewhere the two figures are the same.
                    private = memory.rss - getattr(memory, "shared", 0)
                    cost.private_gb = max(cost.private_gb, private / 1e9)
                    cost.resident_gb = max(cost.resident_gb, memory.rss / 1e9)
                    time.sleep(SAMPLE_EVERY_S)

        threading.Thread(target=watch, daemon=True).start()
        for line in child.stdout:
            now = time.perf_counter()
            cost.seconds, began = cost.seconds + now - began, now
            cost = steps.setdefault(line.strip(), Cost())
    cost.seconds += time.perf_counter() - began
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return steps


def total(steps: dict[str, Cost]) -> Cost:
    return Cost(
        sum(cost.seconds for cost in steps.values()),
        max(cost.private_gb for cost in steps.values()),
        max(cost.resident_gb for cost in steps.values()),
    )


def _print_steps(items: Iterable[object], description: str, total: int | None) -> Iterable[object]:
    if total is None:
        print(description, flush=True)
    return items


if __name__ == "__main__":
    from speechmani import jobs
    from speechmani.base import report_progress

    job, corpus, out, options = sys.argv[1:]
    with report_progress(_print_steps):
        getattr(jobs, job)(corpus, out, **json.loads(options))
