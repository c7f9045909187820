"""Run the recipes, and gather their tables in OUT/results.md or in the manual.

Those that only measure accuracy run side by side, each on one core. Those that measure time run
afterwards, one at a time, so leave the machine idle.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from common.results_pages import INDEX, RECIPES, Section, index, sections

ONE_CORE = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every recipe")
    parser.add_argument("--out", type=Path, default=Path("results"), help="default: results")
    parser.add_argument("--reuse", action="store_true", help="skip those that have tables in OUT")
    purpose = parser.add_mutually_exclusive_group()
    purpose.add_argument("--quick", action="store_true", help="small runs, to see that they work")
    purpose.add_argument("--publish", action="store_true", help="put the tables in docs/results")
    arguments = parser.parse_args()
    known = {section.recipe: section for section in sections()}
    if unknown := sorted(set(arguments.names) - known.keys()):
        parser.error(f"no page of docs/results has a section for {', '.join(unknown)}")
    paths = {known[name]: arguments.out / f"{name}.md" for name in arguments.names or known}

    wanted = [section for section, path in paths.items() if not (arguments.reuse and path.exists())]
    options = ["--out", str(arguments.out), *["--quick"] * arguments.quick]
    failed = failures(wanted, options)
    tables = {each: path.read_text("utf-8") for each, path in paths.items() if each not in failed}
    if tables:
        parts = (f"## {section.title}\n\n{text}" for section, text in tables.items())
        (arguments.out / "results.md").write_text("\n".join(["# Results\n", *parts]), "utf-8")
    if arguments.publish:
        for section, text in tables.items():
            section.replace_tables(text)
        INDEX.write_text(index(), "utf-8")
    if failed:
        sys.exit(f"These recipes failed: {', '.join(section.recipe for section in failed)}")


def failures(wanted: list[Section], options: list[str]) -> list[Section]:
    run, untimed = partial(succeeds, options), [each for each in wanted if not each.is_timed]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = dict(zip(untimed, pool.map(run, untimed), strict=True))
    outcomes |= {section: run(section) for section in wanted if section.is_timed}
    return [section for section, is_done in outcomes.items() if not is_done]


def succeeds(options: list[str], section: Section) -> bool:
    print(f"Running {section.recipe}", flush=True)
    environment = os.environ | ({} if section.is_timed else ONE_CORE)
    command = [sys.executable, str(RECIPES / f"{section.recipe}.py"), *options]
    return subprocess.run(command, env=environment, stdout=subprocess.DEVNULL).returncode == 0


if __name__ == "__main__":
    main()
