import csv
import shutil

import numpy as np
import pytest
import soundfile

from speechmani import Segment, SpeechmaniError, jobs
from speechmani.corpus import Tier, read_corpus, write_annotation, write_table
from speechmani.phones.evaluate import _trials

pytestmark = pytest.mark.usefixtures("few_landmarks")


def test_no_held_out_speaker_reaches_the_trainer(speechmani, recordings, tmp_path, monkeypatch):
    shutil.rmtree(recordings / "child03")
    seen = []

    class Watched(_trials.Trainer):
        def __init__(self, frames, recordings, learning):
            self.speakers = {source.speaker for source in frames.sources}
            seen.append(self.speakers)
            super().__init__(frames, recordings, learning)

        def on(self, recordings, **options):
            self.speakers |= {recording.speaker for recording in recordings}
            return super().on(recordings, **options)

    monkeypatch.setattr(_trials, "Trainer", Watched)
    result = speechmani("evaluate", recordings, tmp_path / "out")

    assert sorted(map(sorted, seen)) == [["man01"], ["woman02"]]
    assert "On held-out speakers" in result.stdout
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert result.stdout.splitlines()[-2] in page
    with (tmp_path / "out" / "trials.csv").open(encoding="utf-8-sig") as file:
        trials = list(csv.DictReader(file))
    ours, baseline = (
        [row["labelled_tokens"] for row in trials if row["learner"] == learner]
        for learner in ("semi-supervised", "supervised")
    )
    assert ours == baseline
    assert len(set(ours)) > 2
    # Our own results are no obstacle to another run: this one gets as far as the corpus.
    assert "no such folder" in speechmani("evaluate", tmp_path / "gone", tmp_path / "out").stderr


def test_one_partly_labelled_recording(spoken, tmp_path):
    parts = read_corpus(spoken / "man01").recordings
    starts = np.cumsum([0, *(part.duration_s for part in parts)])
    segments = [
        Segment(start + s.start, start + s.end, s.label)
        for part, start in zip(parts[1:3], starts[1:3], strict=True)
        for s in part.segments
    ]
    (corpus := tmp_path / "corpus").mkdir()
    samples = np.concatenate([soundfile.read(part.path)[0] for part in parts])
    soundfile.write(corpus / "story.wav", samples, parts[0].sample_rate)
    write_annotation(corpus / "story.TextGrid", [Tier("phones", tuple(segments))])

    evaluation = jobs.evaluate(corpus, tmp_path / "out")
    assert (evaluation.held_out, evaluation.tokens_only) == ("stretches of time", False)
    assert sum(phone.tokens for phone in evaluation.scores.phones) == len(segments)
    assert evaluation.scores.phone_error_rate < 0.3


def test_a_table_of_tokens_with_a_phone_that_only_one_speaker_has(spoken, tmp_path):
    corpus = shutil.copytree(spoken, tmp_path / "corpus", ignore=shutil.ignore_patterns("*.Text*"))
    rows = [
        [recording.name, s.start, s.end, s.label if "001" in recording.name else None]
        for recording in read_corpus(spoken).recordings
        for s in recording.segments
        if s.label != "sil"
    ]
    rows[0][3] = "rare"
    write_table(tmp_path / "tokens.csv", ["file", "start", "end", "label"], rows)

    evaluation = jobs.evaluate(corpus, tmp_path / "out", labels=tmp_path / "tokens.csv")
    assert evaluation.tokens_only
    assert "token error" in evaluation.verdict
    assert evaluation.unseen >= 1 / sum(row[3] is not None for row in rows)
    assert 2 * evaluation.chance < evaluation.scores.token_accuracy <= 1 - evaluation.unseen


def test_a_worksheet_is_learned_from_and_never_tested_on(spoken, tmp_path):
    corpus = shutil.copytree(spoken, tmp_path / "corpus", ignore=shutil.ignore_patterns("*.Text*"))
    recordings = read_corpus(spoken).recordings
    rows = [[r.name, s.start, s.end, s.label] for r in recordings[2:] for s in r.segments[1:-1:2]]
    write_table(worksheet := tmp_path / "worksheet.csv", ["file", "start", "end", "label"], rows)
    with pytest.raises(SpeechmaniError, match="every label comes from a worksheet"):
        jobs.evaluate(corpus, tmp_path / "out", labels=worksheet, features="mfcc")

    for recording in recordings[:2]:
        grid = recording.path.with_suffix(".TextGrid")
        shutil.copy(grid, corpus / grid.relative_to(spoken))
    evaluation = jobs.evaluate(corpus, tmp_path / "out", labels=worksheet, features="mfcc")
    tested = sum(phone.tokens for phone in evaluation.scores.phones)
    assert tested == sum(len(recording.segments) for recording in recordings[:2])
    assert max(trial.labelled_tokens for trial in evaluation.trials) > len(rows)
