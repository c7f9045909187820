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
    processor_s: float = 0.0

    def cells(self) -> dict[str, str]:
        return {
            "Time (s)": f"{self.seconds:.0f}",
            "Processor time (s)": f"{self.processor_s:.0f}",
            "Memory (GB)": f"{self.private_gb:.2f}",
            "With mapped files (GB)": f"{self.resident_gb:.2f}",
        }


def measure(job: str, corpus: Path, out: Path, cache: Path, **options: object) -> dict[str, Cost]:
    command = [
        sys.executable,
        __file__,
        job,
        str(corpus),
        str(out),
        json.dumps(options, default=str),
    ]
    environment = {**os.environ, "SPEECHMANI_CACHE": str(cache)}
    steps = {FIRST_STEP: (cost := Cost())}
    began = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as child:

        def watch() -> None:
            with suppress(psutil.NoSuchProcess):
                process, used_s = psutil.Process(child.pid), 0.0
                while child.returncode is None:
                    memory = process.memory_info()
                    # Only Linux says how much is mapped; elsewhere the two figures are the same.
                    private = memory.rss - getattr(memory, "shared", 0)
                    cost.private_gb = max(cost.private_gb, private / 1e9)
                    cost.resident_gb = max(cost.resident_gb, memory.rss / 1e9)
                    before_s, used_s = used_s, sum(process.cpu_times()[:2])
                    cost.processor_s += used_s - before_s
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
        sum(cost.processor_s for cost in steps.values()),
    )


def encoder_alone(corpus: Path) -> Cost:
    """The floor of every job on running speech: reading the audio and running Whisper's layers."""
    return total(measure(_encode.__name__, corpus, corpus, corpus))


def _encode(corpus: str, _: str) -> None:
    from speechmani.base import map_workers, use_workers
    from speechmani.corpus import Recording, read_blocks, read_corpus
    from speechmani.features import SAMPLE_RATE, Whisper

    def encode(recording: Recording) -> int:
        count = round(recording.duration_s * SAMPLE_RATE / encoder.hop)
        frames = encoder.encode(read_blocks(recording, SAMPLE_RATE), count, SAMPLE_RATE / 2)
        return sum(map(len, frames))

    encoder = Whisper().find_encoder()
    with use_workers():
        sum(map_workers(encode, read_corpus(corpus).recordings, "Encoding"))


def _print_steps(items: Iterable[object], description: str, total: int | None) -> Iterable[object]:
    if total is None:
        print(description, flush=True)
    return items


if __name__ == "__main__":
    from speechmani import jobs
    from speechmani.base import report_progress

    job, corpus, out, options = sys.argv[1:]
    with report_progress(_print_steps):
        work = _encode if job == _encode.__name__ else getattr(jobs, job)
        work(corpus, out, **json.loads(options))
