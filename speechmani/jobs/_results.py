"""The results folder of a job that writes annotations."""

from pathlib import Path

from speechmani.base import SpeechmaniError
from speechmani.corpus import Results
from speechmani.jobs._open_corpus import OpenCorpus


def open_results(opened: OpenCorpus, folder: Path, format: str, overwrite: bool) -> Results:
    """From here on, the corpus has the corrections that were made in the folder."""
    if format not in ("textgrid", "eaf"):
        raise SpeechmaniError(f"--format {format}: no such format. Choose textgrid or eaf.")
    results = Results(folder, opened.whole.recordings, overwrite=overwrite, elan=format == "eaf")
    opened.use(results.corrected(opened.whole))
    return results
