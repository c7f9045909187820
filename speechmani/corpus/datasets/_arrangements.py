"""Putting a downloaded corpus in the layout that its description gives."""

import shutil
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from speechmani.base import SpeechmaniError
from speechmani.corpus._labels import normalise
from speechmani.corpus._text import read_text

_MBOSHI_VOWELS = {"aá": "a", "eé": "e", "εέ": "ɛ", "ií": "i", "oó": "o", "ωώ": "ɔ", "uú": "u"}
_MBOSHI_CONSONANTS = {
    **{letter: letter for letter in "bdfklmnprstw"},
    **{"y": "j", "ny": "ɲ", "ng": "ŋ ɡ", "ngh": "ŋ ɡ", "bh": "β", "gh": "β"},
    **{"pf": "p͡f", "bv": "b͡v", "v": "b͡v", "ts": "t͡s", "dz": "d͡z", "z": "d͡z"},
}


def arrange_mboshi(folder: Path) -> None:
    """Keep the audio of some sentences, in speakers' folders, and the text alone of the others."""
    source = folder / "source"
    said = {
        audio: normalise(read_text(text))
        for audio in sorted(source.glob("*/*.wav"))
        if (text := audio.with_suffix(".mb.cleaned")).is_file()
    }
    train, dev = ([each for each in said if each.parent.name == name] for name in ("train", "dev"))
    if not (train and dev):
        raise SpeechmaniError("mboshi: the download lacks its transcripts. Its source has changed.")
    sets = dict.fromkeys(train[::4], "train") | dict.fromkeys(dev[::2], "test")
    rows, counts = ["file\tspeaker\tset\ttext"], Counter[str]()
    for audio in sorted(sets, key=lambda path: path.name):
        counts[speaker := audio.name.partition("_")[0]] += 1
        name = f"{speaker}/{counts[speaker]:04}.wav"
        (folder / "audio" / speaker).mkdir(parents=True, exist_ok=True)
        audio.replace(folder / "audio" / name)
        rows.append("\t".join([name, speaker, sets[audio], said[audio]]))
    sentences = {said[audio] for audio in train} - {said[audio] for audio in (*sets, *dev)}
    rules = [f"{letter} {phone}" for letters, phone in _MBOSHI_VOWELS.items() for letter in letters]
    rules += [f"{letters} {phones}" for letters, phones in _MBOSHI_CONSONANTS.items()]
    _write_lines(folder / "transcripts.tsv", rows)
    _write_lines(folder / "sentences.txt", sorted(sentences))
    _write_lines(folder / "spelling.txt", rules)
    _write_lines(folder / "phones.txt", sorted({p for rule in rules for p in rule.split()[1:]}))
    shutil.rmtree(source)


def arrange_conversations(folder: Path) -> None:
    """The files of turns name their recordings, which have other names here."""
    for path in folder.glob("telephone.*m"):
        _write_lines(path, read_text(path).replace("sample 1 ", "telephone 1 ").splitlines())
    turns = read_text(meetings := folder / "meetings.rttm").replace(" trn", " meeting-trn")
    for audio in folder.glob("meeting-*.wav"):
        own = [line for line in turns.splitlines() if audio.stem in line.split()]
        _write_lines(audio.with_suffix(".rttm"), own)
    meetings.unlink()


ARRANGEMENTS: dict[str, Callable[[Path], None]] = {
    "mboshi": arrange_mboshi,
    "conversation": arrange_conversations,
}


def _write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
