"""What `--help` shows. Typer's own page names Python's types, which mean nothing to a reader."""

import inspect
from collections.abc import Iterator
from typing import Any

from rich.console import Console
from rich.markdown import Markdown
from rich.table import Table
from rich.text import Text
from typer.core import TyperCommand, TyperGroup

Sections = dict[str, list[tuple[str, str]]]
"""Under each heading, what to type and what it means, in Markdown."""

_NAMES_WIDTH = 26


class _PlainHelp:
    def format_help(self: Any, ctx: Any, formatter: Any) -> None:
        console = Console(highlight=False)
        console.print(Text(" ".join(["Usage:", ctx.command_path, *usage(self)]) + "\n", "bold"))
        console.print(Markdown(description(self)))
        for heading, rows in sections(self).items():
            table = Table.grid(padding=(0, 2), pad_edge=True)
            table.add_column(width=_NAMES_WIDTH, style="cyan", overflow="fold")
            for name, meaning in rows:
                table.add_row(Text(name), Markdown(meaning))
            console.print(Text(f"\n{heading}", "bold"), table, sep="\n")

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return usage(self)


class Command(_PlainHelp, TyperCommand):
    pass


class Group(_PlainHelp, TyperGroup):
    pass


def description(command: Any) -> str:
    return inspect.cleandoc(command.help)


def usage(command: Any) -> list[str]:
    if isinstance(command, TyperGroup):
        return ["COMMAND", "..."]
    arguments = (each for each in command.params if each.param_type_name == "argument")
    return [*(a.metavar if a.required else f"[{a.metavar}]" for a in arguments), "[OPTIONS]"]


def sections(command: Any) -> Sections:
    found: Sections = {}
    for each in getattr(command, "commands", {}).values():
        summary = description(each).partition("\n\n")[0]
        found.setdefault(each.rich_help_panel, []).append((each.name, summary))
    for each in command.params:
        is_argument = each.param_type_name == "argument"
        heading = each.rich_help_panel or ("Arguments" if is_argument else "Options")
        name = each.metavar if is_argument else " ".join(_typed(each))
        found.setdefault(heading, []).append((name, " ".join(_explained(each))))
    return found


def _typed(option: Any) -> Iterator[str]:
    yield option.opts[0]
    if not option.is_flag:
        yield option.metavar.replace("|", " | ")


def _explained(parameter: Any) -> Iterator[str]:
    yield parameter.help or ""
    default = (
        parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
    )
    if default is not None and not isinstance(default, bool):
        yield f"Default: {default}."
