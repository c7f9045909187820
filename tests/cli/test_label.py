import csv
import shutil
from dataclasses import replace

import pytest

from speechmani import Segment, jobs
from speechmani.base import UNKNOWN
from speechmani.corpus import Tier, read_annotation, write_annotation

pytestmark = pytest.mark.usefixtures("few_landmarks")

MARKUP = "</script><b>"


def relabel(folder, change):
    for path in folder.rglob("*.TextGrid"):
        segments = read_annotation(path)[0].segments
        write_annotation(path, [Tier("phones", tuple(map(change, segments)))])


def rows(out):
    with (out / "segments.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_from_a_few_labels_to_textgrids_a_table_and_a_report(speechmani, spoken, recordings):
    given = recordings / "man01" / "001.TextGrid"
    (recordings / "broken.wav").write_bytes(b"RIFF")
    before, out = snapshot(recordings), recordings.parent / "out"
    result = speechmani("label", recordings, out)

    assert result.exit_code == 0
    assert "in 12 recordings" in result.stdout
    assert "Skipped broken.wav" in result.stderr
    assert "broken.wav" in (out / "report.html").read_text("utf-8")
    assert snapshot(recordings) == before
    original, predicted = read_annotation(out / "man01" / "001.TextGrid")
    assert original.segments == predicted.segments == read_annotation(given)[0].segments
    assert {row["source"] for row in rows(out) if "002" in row["file"]} == {"predicted"}
    scores = jobs.score(spoken, out)
    assert (scores.recordings, scores.phone_error_rate < 0.15) == (9, True)
    assert "no prediction to score" in speechmani("score", recordings, out).stderr


def test_a_saved_model_labels_as_label_itself_does(speechmani, recordings, tmp_path):
    model = tmp_path / "tube.model"
    assert "Learned 6 phones" in speechmani("train", recordings, model).stdout
    speechmani("label", recordings, tmp_path / "direct")
    for grid in recordings.rglob("*.TextGrid"):
        grid.unlink()
    result = speechmani("label", recordings, tmp_path / "saved", "--model", model)
    assert (result.exit_code, "Warning" in result.stderr) == (0, False)
    direct, saved = (tmp_path / name / "woman02" / "003.TextGrid" for name in ("direct", "saved"))
    assert jobs.score(direct, saved, tier="predicted").frame_accuracy > 0.95

    refused = speechmani(
        "label", recordings, tmp_path / "x", "--model", model, "--features", "logmel"
    )
    assert refused.exit_code == 1
    assert "the model was trained on whisper features" in refused.stderr


def test_users_text_stays_text_and_unknown_tokens_keep_their_edges(speechmani, recordings, spoken):
    relabel(
        recordings, lambda s: replace(s, label={"a": MARKUP, "i": "=1+1"}.get(s.label, s.label))
    )
    truth = read_annotation(spoken / "man01" / "002.TextGrid")[0].segments
    tokens = tuple(replace(segment, label=UNKNOWN) for segment in truth)
    write_annotation(recordings / "man01" / "002.TextGrid", [Tier("phones", tokens)])
    out = recordings.parent / "out"
    assert speechmani("label", recordings, out, "--learner", "lapsvm").exit_code == 0

    found = read_annotation(out / "man01" / "002.TextGrid")[-1].segments
    assert [(s.start, s.end) for s in found] == [(s.start, s.end) for s in truth]
    assert UNKNOWN not in {segment.label for segment in found}
    assert "'=1+1" in {row["label"] for row in rows(out)}
    page = (out / "report.html").read_text("utf-8")
    assert MARKUP not in page
    assert "&lt;/script&gt;&lt;b&gt;" in page


def remove(pattern):
    return lambda folder: [path.unlink() for path in folder.rglob(pattern)]


def overrun(folder):
    tier = Tier("phones", (Segment(0, 1, "a"), Segment(1, 60, "i")))
    write_annotation(folder / "man01" / "001.TextGrid", [tier])


@pytest.mark.parametrize("command", ["label", "train", "evaluate"])
@pytest.mark.parametrize(
    ("spoil", "options", "words"),
    [
        (shutil.rmtree, [], ["recordings", "no such folder"]),
        (remove("*.wav"), [], ["recordings", "audio"]),
        (remove("*.TextGrid"), [], ["recordings", "no labels", "--labels"]),
        (lambda f: relabel(f, lambda s: replace(s, label="a")), [], ["every label is 'a'"]),
        (lambda f: (f / "bad.wav").write_bytes(b"RIFF"), ["--strict"], ["bad.wav"]),
        (overrun, ["--strict"], ["001.TextGrid", "audio"]),
        (lambda _: None, ["--tier", "tones"], ["'tones'", "'phones'"]),
        (lambda _: None, ["--speaker-pattern", "("], ["--speaker-pattern"]),
        (lambda _: None, ["--features", "npy"], ["--npy-dir"]),
    ],
)
def test_bad_input_gets_a_message_and_leaves_nothing(
    speechmani, recordings, tmp_path, command, spoil, options, words
):
    spoil(recordings)
    result = speechmani(command, recordings, tmp_path / "out", *options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert [word for word in words if word not in result.stderr] == []
    assert {path.name for path in tmp_path.iterdir()} <= {"recordings"}


@pytest.mark.parametrize(
    ("command", "out", "message"),
    [
        ("label", "", "would overwrite"),
        ("label", "speakers.csv/out", "cannot write here"),
        ("evaluate", "speakers.csv", "this is a file"),
        ("train", "man01", "this is a folder"),
        ("train", "man01/001.wav", "will not be replaced"),
    ],
)
def test_a_bad_place_for_the_result_is_refused(speechmani, recordings, command, out, message):
    before = snapshot(recordings)
    result = speechmani(command, recordings, recordings / out)
    assert result.exit_code == 1
    assert message in result.stderr
    assert snapshot(recordings) == before


def test_a_misspelt_keyword_is_refused(recordings, tmp_path):
    with pytest.raises(TypeError, match="'teir'"):
        jobs.label(recordings, tmp_path / "out", teir="phones")


@pytest.mark.parametrize(
    ("command", "name"),
    [("label", "report.html"), ("evaluate", "report.html"), ("evaluate", "trials.csv")],
)
def test_a_file_of_the_user_s_is_not_overwritten(speechmani, recordings, tmp_path, command, name):
    (tmp_path / name).write_text("subject,response\n1,yes\n")
    result = speechmani(command, recordings, tmp_path)
    assert result.exit_code == 1
    assert f"{name}: the re" in result.stderr
