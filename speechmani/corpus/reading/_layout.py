"""The files that make up a corpus, without those that we wrote into its folder."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from speechmani.corpus._problems import Problems
from speechmani.corpus.audio._validation import AUDIO_SUFFIXES
from speechmani.corpus.formats._kaldi import Kaldi, read_kaldi
from speechmani.corpus.reading._file_names import list_files, stem_of
from speechmani.corpus.reading._label_files import LabelFile
from speechmani.corpus.reading._pairing import Layer, Pairer
from speechmani.corpus.reading._table_levels import as_label_files
from speechmani.corpus.results._segments_table import is_results_table
from speechmani.corpus.tables._label_table import LabelTable
from speechmani.corpus.tables._table import TABLE_SUFFIXES
from speechmani.corpus.tables._worksheet import WORKSHEET_FILES


@dataclass(frozen=True)
class Layout:
    """A corpus before any audio is opened. Everything goes by the recordings' names."""

    audio: dict[str, Path]
    layers: list[Layer]
    kaldi_speakers: LabelTable
    inputs: frozenset[Path]

    def label_files(self, name: str) -> list[LabelFile]:
        folders = ((n, layer) for n, layer in enumerate(self.layers) if isinstance(layer, dict))
        return [replace(file, layer=n) for n, layer in folders for file in layer.get(name, ())]


def lay_out(root: Path, labels: Sequence[Path], problems: Problems, *, predicted: bool) -> Layout:
    """Find the audio, then its own labels, then each of `labels` as a layer over those."""
    files = _without_worksheets(list_files(root, problems))
    kaldi = read_kaldi(files, problems)
    if not (audio := _audio_by_name(root, files, kaldi)):
        problems.add(root, _no_audio(root, files), "fatal")
        return Layout({}, [], LabelTable(root), frozenset())
    pairer = Pairer(root, audio, kaldi, problems, predicted)
    named = set(labels) - {root}
    own = [file for file in files if not any(map(file.is_relative_to, named))]
    paired = pairer.pair_folder(root, _without_results(own, root))
    tables = [f for f in own if f.parent == root and f.suffix.lower() in TABLE_SUFFIXES]
    for table in [t for t in tables if t not in pairer.inputs and not is_results_table(t)][:20]:
        with problems.catching():
            for name, found in pairer.read_unnamed_table(table, is_quiet=bool(labels)).items():
                paired.setdefault(name, []).extend(found)
    layers: list[Layer] = [paired]
    for path in labels:
        with problems.catching("fatal"):
            layers += pairer.read_labels(path)
    speakers = pairer.kaldi_speakers()
    for name, found in as_label_files(speakers, "turns").items():
        rows = speakers.segments[name]
        if len({s.speaker for s in rows}) > 1 and all(s.end < math.inf for s in rows):
            paired.setdefault(name, []).extend(found)
    return Layout(audio, layers, speakers, frozenset(pairer.inputs))


def _without_worksheets(files: list[Path]) -> list[Path]:
    """A worksheet's sound is copied from the corpus, and its labels come in only by --labels."""
    present = set(files)
    sounds = (file for file in files if file.name == WORKSHEET_FILES[0])
    sheets = [{sound.with_name(name) for name in WORKSHEET_FILES} for sound in sounds]
    ours = {file for sheet in sheets if len(sheet & present) > 1 for file in sheet}
    return [file for file in files if file not in ours]


def _without_results(files: list[Path], root: Path) -> list[Path]:
    """Leave out the annotations in an output folder that lies inside the corpus."""
    folders = {file.parent for file in files if file.parent != root and is_results_table(file)}
    sounds = {file.parent for file in files if file.suffix.lower() in AUDIO_SUFFIXES}
    return [f for f in files if f.parent in sounds or folders.isdisjoint(f.parents)]


def _audio_by_name(root: Path, files: list[Path], kaldi: Kaldi) -> dict[str, Path]:
    named = {f.relative_to(root).as_posix(): f for f in files if f.suffix.lower() in AUDIO_SUFFIXES}
    ranked = sorted(named, key=lambda n: (AUDIO_SUFFIXES.index(named[n].suffix.lower()), len(n)))
    best = {stem_of(name): name for name in reversed(ranked)}
    audio = {name: named[name] for name in best.values()}
    inside = {path.resolve() for path in named.values()} if kaldi.audio else set()
    for key, path in kaldi.audio.items():
        if path.resolve() not in inside:
            flat = key.replace("/", "_").replace("\\", "_").replace(":", "_").lstrip(".")
            audio[f"{flat}{path.suffix or '.wav'}"] = path
    return dict(sorted(audio.items()))


def _no_audio(root: Path, files: list[Path]) -> str:
    if any(map(is_results_table, files)) or (root / WORKSHEET_FILES[0]).exists():
        return (
            "no audio: this is an output folder. Give the folder of recordings as the corpus, "
            "and this one with --labels."
        )
    return "no audio files here or below. Give the folder that holds the recordings (.wav, .flac…)."
