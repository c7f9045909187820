"""Finding each recording's transcript: on tiers, in a text file beside it, or in a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from speechmani.base import Segment, SpeechmaniError
from speechmani.corpus._labels import is_silence, normalise
from speechmani.corpus._problems import FileError, NotLabelsError, Problem, Problems, quoted, some
from speechmani.corpus._records import Corpus, Recording, Tier
from speechmani.corpus._text import read_text
from speechmani.corpus.formats._annotation import read_annotation
from speechmani.corpus.reading._file_names import Names
from speechmani.corpus.reading._tier_choice import matching_tiers
from speechmani.corpus.tables._table import TABLE_SUFFIXES, Row, read_table
from speechmani.corpus.transcripts._spelling import Speller, Word
from speechmani.corpus.transcripts._tiers import transcript_tiers

_SAMPLE_NUMBERS = re.compile(r"\A\s*\d+ \d{4,} ")


@dataclass(frozen=True)
class Turn:
    """The `words` said between two times. `speaker` is empty if the recording has only one."""

    start: float
    end: float
    words: tuple[Word, ...]
    speaker: str
    tier: Tier


@dataclass(frozen=True)
class Transcripts:
    """The `turns` of each recording that has any, and the `problems` met in finding them."""

    turns: Mapping[str, tuple[Turn, ...]]
    problems: tuple[Problem, ...]

    @property
    def words(self) -> Iterator[Word]:
        return (word for turns in self.turns.values() for turn in turns for word in turn.words)

    @property
    def unspelt(self) -> Counter[str]:
        return Counter(w.text for w in self.words if not w.variants and not w.is_noise)

    def untranscribed(self, corpus: Corpus) -> list[Problem]:
        """A warning that names the recordings with no transcript, if only some have one."""
        known = {*self.turns, *(problem.file for problem in self.problems)}
        names = [recording.name for recording in corpus.recordings if recording.name not in known]
        message = "no transcript was found, so there is nothing to align."
        return [Problem(some(names, 10), message, "warning")] if names and self.turns else []


def transcript_rows(path: Path) -> list[Row]:
    """The rows of a table that has the columns ``file`` and ``text``, and no phone labels."""
    if path.suffix.lower() not in TABLE_SUFFIXES or not path.is_file():
        return []
    with suppress(NotLabelsError):
        rows = read_table(
            path, ["file", "text"], ["start", "end", "speaker", "label"], sheets_by="file"
        )
        return [row for row in rows if "label" not in row]
    return []


def find_transcripts(
    corpus: Corpus,
    speller: Speller,
    *,
    tables: Sequence[Path] = (),
    wanted: Sequence[str] = (),
    ignored: Sequence[str] = (),
) -> Transcripts:
    """`wanted` and `ignored` name tiers. With no `tables`, those at the corpus's top are read."""
    problems, turns, seen = Problems(corpus.root), {}, set[str]()
    own_files = {path for recording in corpus.recordings for path in recording.label_files}
    listed = _from_tables(
        corpus, tables or sorted(set(corpus.root.glob("[!.~]*")) - own_files), problems
    )
    for recording in corpus.recordings:
        with problems.catching():
            tiers = listed.get(recording.name) or _own_tiers(recording, wanted, ignored, seen)
            found = [t for tier in tiers for t in _turns(recording, tier, len(tiers) > 1, speller)]
            if found:
                turns[recording.name] = tuple(found)
            elif tiers:
                problems.add(recording.path, "its transcript is empty, so it is not aligned.")
    for name in wanted:
        if not matching_tiers([Tier(each, ()) for each in seen], name) and not name.isdigit():
            raise SpeechmaniError(
                f"--transcript-tier: no file has a tier {quoted(name)}. "
                f"Choose from {some(map(quoted, sorted(seen)), 12) or 'the tiers of your files'}."
            )
    return Transcripts(turns, problems.gathered())


def _own_tiers(
    recording: Recording, wanted: Sequence[str], ignored: Sequence[str], seen: set[str]
) -> list[Tier]:
    """Tiers come before a plain text, since they also say when. TIMIT's word file comes last."""
    texts, words = list[Path](), list[Tier]()
    for path in recording.label_files:
        if (suffix := path.suffix.lower()) in (".phn", ".mlf", ".ctm", ".rec"):
            continue
        try:
            tiers = read_annotation(path, recording=recording, note=lambda _: None)
        except FileError as error:
            is_plain = isinstance(error, NotLabelsError) or not path.stat().st_size
            texts += [path] * (is_plain and suffix in (".txt", ".lab"))
            continue
        seen.update(tier.name for tier in tiers)
        chosen = [t for name in wanted for t in matching_tiers(tiers, name)]
        if suffix == ".wrd" and not chosen:
            words += tiers
        elif found := chosen if wanted else transcript_tiers(tiers, ignored):
            return found
    if texts and not wanted:
        text = _SAMPLE_NUMBERS.sub("", read_text(texts[0])) if texts[0].stat().st_size else ""
        return [Tier("", (Segment(0.0, recording.duration_s, text),))]
    return [] if wanted else words


def _from_tables(
    corpus: Corpus, paths: Sequence[Path], problems: Problems
) -> dict[str, list[Tier]]:
    durations = {each.name: each.duration_s for each in corpus.recordings}
    names = Names(durations, corpus.root.name)
    said: dict[str, dict[str, list[Segment]]] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        with problems.catching():
            for row in transcript_rows(path):
                with problems.catching():
                    if len(found := names.find(row["file"])) != 1:
                        raise row.error(f"no single recording is named {quoted(row['file'])}.")
                    times = row.interval() or (0.0, durations[found[0]])
                    said[found[0]][row["speaker"]].append(Segment(*times, row["text"]))
    return {
        name: [Tier("", _joined(segments), participant=who) for who, segments in speakers.items()]
        for name, speakers in said.items()
    }


def _joined(segments: list[Segment]) -> tuple[Segment, ...]:
    """Rows with the same times, as rows with none have, are read one after another."""
    texts = defaultdict(list)
    for segment in segments:
        texts[segment.start, segment.end].append(segment.label)
    return tuple(Segment(*times, " ".join(texts[times])) for times in sorted(texts))


def _turns(recording: Recording, tier: Tier, is_shared: bool, speller: Speller) -> Iterator[Turn]:
    speaker = (tier.participant or tier.name.rpartition(" - ")[0] or tier.name) * is_shared
    reached = 0.0
    for segment in sorted(tier.segments, key=lambda segment: segment.start):
        if not is_silence(normalise(segment.label)) and (words := speller.words(segment.label)):
            start, end = max(segment.start, reached), min(segment.end, recording.duration_s)
            yield Turn(start, reached := max(start, end), tuple(words), speaker, tier)
