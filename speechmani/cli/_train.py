from pathlib import Path
from typing import Annotated

import typer

from speechmani import jobs
from speechmani.base import TrainingOptions, counted, duration
from speechmani.cli._console import say
from speechmani.cli._options import CorpusArgument
from speechmani.cli._transcribe import say_expected_errors

OPTIONS = TrainingOptions


def train(
    context: typer.Context,
    corpus: CorpusArgument,
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="The model file to write.")],
) -> None:
    """Learn from a corpus, and keep the model for `label --model` and `transcribe --model`.

    Example: `speechmani train recordings my-language.model`
    """
    result = jobs.train(corpus, model, **context.obj)
    if result.labelled_tokens or not result.text:
        say(
            f"Learned {counted(len(result.phones), 'phone')} from "
            f"{counted(result.labelled_tokens, 'label')} and "
            f"{duration(result.duration_s)} of audio."
        )
        say(result.unlabelled)
    if result.text:
        say(
            f"Learned to transcribe from {duration(result.text.transcribed_s)} of transcripts and "
            f"{counted(result.text.text_words, 'word')} of text."
        )
        say_expected_errors(result.text)
    say(f"Wrote {result.model}")
