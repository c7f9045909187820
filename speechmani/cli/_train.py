from pathlib import Path
from typing import Annotated

import typer

from speechmani import jobs
from speechmani.base import TrainingOptions, counted, duration
from speechmani.cli._console import say
from speechmani.cli._options import CorpusArgument

OPTIONS = TrainingOptions


def train(
    context: typer.Context,
    corpus: CorpusArgument,
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="The model file to write.")],
) -> None:
    """Learn from a corpus, and keep the model for `label --model`.

    Example: `speechmani train recordings my-language.model`
    """
    result = jobs.train(corpus, model, **context.obj)
    say(
        f"Learned {counted(len(result.phones), 'phone')} from "
        f"{counted(result.labelled_tokens, 'label')} and {duration(result.duration_s)} of audio."
    )
    say(result.unlabelled)
    say(f"Wrote {result.model}")
