"""The arguments that several commands share, and the shared options as the command line's."""

from collections.abc import Sequence
from dataclasses import make_dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import typer

from speechmani.base import CorpusOptions
from speechmani.cli._help import Command


def _declared(group: Any, name: str) -> tuple[Any, Any]:
    """One keyword of a class of options, as the type and the `typer.Option` that Typer reads."""
    kind, option = get_args(group.__annotations__[name])
    kinds = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
    is_repeated = any(get_origin(each) is Sequence for each in kinds)
    is_choice = get_origin(kinds[0]) is Literal
    is_plain = is_choice or kinds[0] in (bool, int, float)
    notes = ["May be repeated."] * is_repeated + [f"Default: {option.default}."] * bool(
        option.default
    )
    return (list[str] if is_repeated else kinds[0] if is_plain else str), typer.Option(
        "--" + name.replace("_", "-"),
        help=" ".join([option.help, *notes]),
        metavar=option.metavar or ("|".join(get_args(kinds[0])) if is_choice else None),
        show_default=False,
        min=option.least,
        max=option.most,
        rich_help_panel=option.group,
    )


@cache
def command_taking(group: Any) -> type[Command]:
    """A command that also takes a class of options. It finds the given ones in ``context.obj``."""
    declared = {name: _declared(group, name) for name in get_type_hints(group)}
    fields: Any = [(name, Annotated[kind | None, o], None) for name, (kind, o) in declared.items()]
    holder = typer.Typer(add_completion=False)
    holder.command()(make_dataclass("Options", fields))
    shared = typer.main.get_command(holder).params

    class WithShared(Command):
        def __init__(self, *args: Any, params: list[Any], **settings: Any) -> None:
            super().__init__(*args, params=[*params, *shared], **settings)

        def invoke(self, ctx: Any) -> Any:
            given = {name: ctx.params.pop(name) for name in declared}
            ctx.obj = {name: value for name, value in given.items() if value not in (None, ())}
            return super().invoke(ctx)

    return WithShared


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not numbers with commas between them.") from None


def numbers_option(flag: str, metavar: str, text: str, panel: str) -> Any:
    return typer.Option(flag, parser=_numbers, metavar=metavar, help=text, rich_help_panel=panel)


CorpusArgument = Annotated[
    Path, typer.Argument(metavar="CORPUS", help="A folder of recordings, searched recursively.")
]
OutArgument = Annotated[Path, typer.Argument(metavar="OUT", help="The folder for the results.")]
TierOption = Annotated[str | None, _declared(CorpusOptions, "tier")[1]]
PhoneMapOption = Annotated[str | None, _declared(CorpusOptions, "phone_map")[1]]
StrictOption = Annotated[bool, _declared(CorpusOptions, "strict")[1]]
JobsOption = Annotated[int | None, _declared(CorpusOptions, "jobs")[1]]
SeedOption = Annotated[int, _declared(CorpusOptions, "seed")[1]]
ModelOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Use this model, made by `train`.")
]
OverwriteOption = Annotated[
    bool,
    typer.Option(
        "--overwrite", help="Replace files that speechmani did not write, or that changed."
    ),
]
FormatOption = Annotated[
    Literal["textgrid", "eaf"],
    typer.Option(
        "--format",
        metavar="textgrid|eaf",
        help="With `eaf`, also write your ELAN files with the new tiers added.",
    ),
]
