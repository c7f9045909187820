"""The pages of docs/results. Their sections are the one list of the recipes, by subject."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

RECIPES = Path(__file__).parents[1]
INDEX = RECIPES / "README.md"
SUMMARY = RECIPES.parent / "docs" / "results.md"

_TABLES = re.compile(r"<!-- (timed )?tables of (\w+) -->(.*?)<!-- end of tables -->", re.S)


@dataclass(frozen=True)
class Section:
    """Where a `recipe`'s tables stand. The text around them is written by hand."""

    recipe: str
    title: str
    subject: str
    page: Path
    is_timed: bool

    def replace_tables(self, tables: str) -> None:
        text = self.page.read_text("utf-8")
        start, end = next(m.span(3) for m in _TABLES.finditer(text) if m[2] == self.recipe)
        self.page.write_text(f"{text[:start]}\n\n{tables.strip()}\n\n{text[end:]}", "utf-8")


def sections(summary: Path = SUMMARY) -> Iterator[Section]:
    """Those of each page in the `summary`'s table, in order."""
    for subject, link in re.findall(r"^\| \[(.+?)\]\((.+?)\)", summary.read_text("utf-8"), re.M):
        text = (page := summary.parent / link).read_text("utf-8")
        for found in _TABLES.finditer(text):
            title = re.findall(r"^#+ (.*)", text[: found.start()], re.M)[-1]
            yield Section(found[2], title, subject, page, is_timed=bool(found[1]))


def index() -> str:
    lines = [
        "# Recipes by subject\n",
        "<!-- run_all.py --publish writes this page from docs/results. -->\n",
        "[The manual](../docs/recipes.md) says how to run them. What they share is in `common`.",
    ]
    for (subject, page), found in groupby(sections(), lambda each: (each.subject, each.page)):
        lines.append(f"\n## [{subject}](../docs/results/{page.name})\n")
        lines += [f"- [`{each.recipe}.py`]({each.recipe}.py): {each.title}" for each in found]
    return "\n".join(lines) + "\n"
