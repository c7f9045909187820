"""Write commands.md and python.md from the code. A test fails if they are out of date."""

import importlib
import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer.main

from speechmani.cli import app
from speechmani.cli._help import description, sections, usage

PACKAGES = ("", ".jobs", ".measure", ".tract", ".learn", ".geometry")
NOTICE = "<!-- docs/write_reference.py writes this page from the code. -->"


def commands() -> Iterator[str]:
    yield f"# Commands\n\n{NOTICE}\n\n`speechmani COMMAND --help` shows the same text."
    shared: dict[tuple[str, str], str] = {}
    for name, command in typer.main.get_command(app).commands.items():
        yield f"## {name}\n\n```text\nspeechmani {name} {' '.join(usage(command))}\n```"
        yield description(command)
        for heading, rows in sections(command).items():
            table = "\n".join(f"| {_cell(typed)} | {meaning} |" for typed, meaning in rows)
            first = shared.setdefault((heading, table), name) if len(rows) > 2 else name
            if first == name:
                yield f"| {heading} | |\n|---|---|\n{table}"
            else:
                yield f"{heading}: the same options as for [{first}](#{first})."


def _cell(typed: str) -> str:
    """A bar would end the table's cell."""
    return ", ".join(f"`{part}`" for part in typed.split(" | "))


def python() -> Iterator[str]:
    yield f"# Python\n\n{NOTICE}"
    yield "A function's `**options` are its [command's](commands.md) options, as keywords."
    for package in (importlib.import_module(f"speechmani{name}") for name in PACKAGES):
        yield f"## {package.__name__}"
        for name in sorted(package.__all__, key=str.lower):
            if callable(member := getattr(package, name)):
                yield from _entry("###", name, member)
            if inspect.isclass(member):
                for method, function in inspect.getmembers(member, inspect.isroutine):
                    if _is_ours(method, function):
                        yield from _entry("####", f"{name}.{method}", function)


def _is_ours(name: str, function: Any) -> bool:
    is_documented = getattr(function, "__module__", None) and function.__doc__
    is_public = not name.startswith(("_", "set_"))
    return bool(is_public and is_documented and function.__module__.startswith("speechmani"))


def _entry(level: str, name: str, member: Any) -> Iterator[str]:
    yield f"{level} {name}"
    is_plain_class = inspect.isclass(member) and not inspect.isfunction(member.__init__)
    if not is_plain_class:
        yield f"```text\n{name}({', '.join(_parameters(member))})\n```"
    for paragraph in (inspect.cleandoc(member.__doc__ or "")).split("\n\n"):
        if paragraph.startswith(">>>"):
            yield f"```pycon\n{paragraph}\n```"
        elif re.search(r"^(-{3,}| +\S)", paragraph, re.M) and not paragraph.startswith("- "):
            yield f"```text\n{paragraph}\n```"
        elif paragraph:
            yield paragraph


def _parameters(member: Any) -> Iterator[str]:
    is_past_star = False
    for each in inspect.signature(member).parameters.values():
        if each.kind == each.KEYWORD_ONLY and not is_past_star:
            yield "*"
        is_past_star |= each.kind in (each.KEYWORD_ONLY, each.VAR_POSITIONAL)
        if each.name != "self":
            is_simple = isinstance(each.default, str | float | int | tuple | None)
            default = (
                "" if each.default is each.empty else f"={each.default!r}" if is_simple else "=..."
            )
            yield (
                {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
                + each.name
                + default
            )


def pages() -> dict[Path, str]:
    folder = Path(__file__).parent
    return {
        folder / f"{page.__name__}.md": "\n\n".join(page()) + "\n" for page in (commands, python)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
