"""Four commands on a Dask cluster that loses a worker, against the same on one machine.

Each host is a network namespace, so this needs Linux, root, and `ip` from iproute2.
"""

import filecmp
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import psutil
from common import mboshi
from common.hosts import Host, can_make_hosts, hosts
from common.recipe import Recipe, require_peers, run
from matplotlib.figure import Figure

from speechmani import jobs, read_corpus

PORT = 8786
KILLED_AFTER_S = 3.0
"""Of a worker's processor time in the command. It is then in the middle of a task."""
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
WAIT_FOR_WORKERS = (
    "from distributed import Client; Client('{}', timeout=90).wait_for_workers(2, 90)"
)


def main(recipe: Recipe) -> None:
    require_peers("distributed")
    if not can_make_hosts():
        sys.exit("This recipe makes network namespaces. Run it as root on Linux, with iproute2.")
    rows = []
    with tempfile.TemporaryDirectory() as name, hosts(3) as (head, steady, doomed):
        scratch, address = Path(name), f"tcp://{head.address}:{PORT}"
        commands = prepared(recipe, scratch)
        with (
            dask(head, "scheduler", "--port", PORT),
            dask(steady, "worker", address, "--nthreads", 1, "--no-nanny"),
        ):
            for command, (corpus, *options) in commands.items():
                here, there = (scratch / where / command for where in ("one", "several"))
                alone_s, _ = timed(head, [command, corpus, here, *options], here)
                with dask(doomed, "worker", address, "--nthreads", 1, "--no-nanny") as worker:
                    wait_for_workers(head, address)
                    arguments = [command, corpus, there, *options, "--scheduler", address]
                    together_s, killed_s = timed(head, arguments, there, worker)
                tables = sorted(path.name for path in here.glob("*.csv"))
                same, _, _ = filecmp.cmpfiles(here, there, tables, shallow=False)
                rows.append(
                    {
                        "Command": command + " --model" * ("--model" in options),
                        "One machine (s)": f"{alone_s:.0f}",
                        "Cluster (s)": f"{together_s:.0f}",
                        "Worker killed at (s)": f"{killed_s:.0f}" if killed_s else "never",
                        "Identical tables": ", ".join(same),
                        "Tables that differ": ", ".join(t for t in tables if t not in same)
                        or "none",
                    }
                )
    recipe.table(
        "A scheduler and two workers of one thread, each in a network namespace of its own, with "
        "one worker killed during each command. Every run starts with an empty cache. `speakers` "
        "hears the conversations, and the others an eighth of Mboshi. Tables are compared byte by "
        "byte. The hosts share two cores, so the cluster cannot be the quicker.",
        rows,
    )
    figure = Figure((6, 2.4), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "seconds"})
    for column, height in ("One machine (s)", 0.4), ("Cluster (s)", -0.4):
        seconds = [float(row[column]) for row in rows]
        axes.barh(list(commands), seconds, height, align="edge", label=column)
    axes.legend()
    recipe.figure(figure)


def prepared(recipe: Recipe, scratch: Path) -> dict[str, list[object]]:
    """Each command's corpus and options."""
    folder = recipe.corpus("mboshi")
    recordings = read_corpus(folder / "audio").recordings[:: 30 if recipe.quick else 8]
    corpus = mboshi.copy_audio(scratch / "sentences", recordings)
    commands: dict[str, list[object]] = {"label": [corpus, "--inventory", folder / "phones.txt"]}
    if recipe.quick:
        return commands
    names = {each.name for each in recordings}
    texts = {name: t for name, t in mboshi.transcripts(folder, "train").items() if name in names}
    labels = mboshi.write_transcripts(scratch / "transcripts.csv", texts, 60)
    writing = {"spelling": folder / "spelling.txt", "text": folder / "sentences.txt"}
    jobs.train(corpus, model := scratch / "model", labels=labels, unlabelled="ignore", **writing)
    talks = read_corpus(recipe.corpus("conversation"), transcribed=True).recordings
    return commands | {
        "transcribe": [corpus, "--model", model],
        "speakers": [mboshi.copy_audio(scratch / "talks", talks)],
        "measure": [corpus, "--labels", scratch / "one" / "label"],
    }


def dask(host: Host, *arguments: object) -> AbstractContextManager[subprocess.Popen]:
    return host.running("dask", *arguments, "--host", host.address, "--no-dashboard", **QUIET)


def wait_for_workers(head: Host, address: str) -> None:
    code = WAIT_FOR_WORKERS.format(address)
    subprocess.run(["ip", "netns", "exec", head.namespace, sys.executable, "-c", code], check=True)


def timed(
    head: Host, arguments: Sequence[object], out: Path, worker: subprocess.Popen | None = None
) -> tuple[float, float | None]:
    """The command's seconds, and after how many of them the `worker` was killed."""

    def worked_s() -> float:
        return sum(psutil.Process(worker.pid).cpu_times()[:2])

    environment = os.environ | {"SPEECHMANI_CACHE": str(out.with_suffix(".cache"))}
    began, idle_s, killed_s = time.perf_counter(), worker and worked_s(), None
    with head.running("speechmani", *arguments, env=environment, stdout=subprocess.DEVNULL) as job:
        while job.poll() is None:
            if worker and not killed_s and worked_s() > idle_s + KILLED_AFTER_S:
                worker.kill()
                killed_s = time.perf_counter() - began
            time.sleep(0.05)
    if job.returncode:
        sys.exit(f"speechmani {arguments[0]} failed.")
    return time.perf_counter() - began, killed_s


if __name__ == "__main__":
    run(main)
