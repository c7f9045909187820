import runpy
import sys
from pathlib import Path

import pytest

RECIPES = Path(__file__).parents[2] / "recipes"


def pytest_itemcollected(item):
    if "quick_recipe" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


@pytest.fixture
def quick_recipe(tmp_path, monkeypatch):
    """Run a recipe with ``--quick``; give its tables, each a list of rows keyed by column."""

    def run(name, *arguments):
        script = str(RECIPES / f"{name}.py")
        options = ["--quick", "--out", str(tmp_path), *map(str, arguments)]
        monkeypatch.setattr(sys, "argv", [script, *options])
        runpy.run_path(script, run_name="__main__")
        assert list(tmp_path.glob(f"{name}*.png")), "every recipe draws a figure"
        paragraphs = (tmp_path / f"{name}.md").read_text(encoding="utf-8").split("\n\n")
        return [_rows(text) for text in paragraphs if text.startswith("|")]

    return run


def _rows(table):
    header, _, *body = ([c.strip() for c in line[1:-1].split("|")] for line in table.splitlines())
    return [dict(zip(header, cells, strict=True)) for cells in body]
