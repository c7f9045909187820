import typer

from speechmani import jobs
from speechmani.base import AligningOptions, counted
from speechmani.cli._console import say
from speechmani.cli._options import CorpusArgument, FormatOption, OutArgument, OverwriteOption

OPTIONS = AligningOptions


def align(
    context: typer.Context,
    corpus: CorpusArgument,
    out: OutArgument,
    kind: FormatOption = "textgrid",
    overwrite: OverwriteOption = False,
) -> None:
    """Find the times of the words and phones of your transcripts, in any language.

    A transcript is a .txt file beside the audio, a tier of utterances or words, or a table's
    column `text`. OUT gets a TextGrid for each, with the tiers `words` and `phones`; segments.csv;
    and report.html, which lists the places where the transcript and the audio seem to disagree.

    Example: `speechmani align recordings aligned --spelling rules.txt`
    """
    result = jobs.align(corpus, out, format=kind, overwrite=overwrite, **context.obj)
    if result.voices:
        say(result.voices)
    found = [(name, tier) for tiers in result.tiers.values() for name, tier in tiers.items()]
    words = sum(len(tier) for name, tier in found if name.endswith("words"))
    say(f"Aligned {counted(words, 'word')} in {counted(len(result.tiers), 'recording')}.")
    if result.disagreements:
        places = counted(len(result.disagreements), "place")
        say(f"The transcript and the audio seem to disagree in {places}.")
    say(f"Wrote the TextGrids, segments.csv and disagreements.csv to {out}")
    say(f"Open {result.report} to see the results.")
