"""What we write for a corpus, and what happens when it comes back as input."""

import shutil

import numpy as np
import pytest
import soundfile
from corpus_files import MAN, chirp, grid, plain, praat_tiers, sound, text

from speechmani import SpeechmaniError
from speechmani.base import Segment
from speechmani.corpus import (
    Results,
    read_annotation,
    read_corpus,
    write_worksheet,
)

FOUND = [Segment(0.25, 0.5, "=1+1"), Segment(0.5, 0.75, "@U", 0.75, "a"), Segment(0.75, 1, "", 0.5)]


@pytest.fixture
def root(tmp_path):
    sound(tmp_path / "corpus" / "wav" / "=a.1.wav")
    sound(tmp_path / "corpus" / "wav" / "b.flac", rate=8000)
    grid(tmp_path / "corpus" / "wav" / "=a.1.TextGrid", bursts=[(0.5, "b")], phones=MAN)
    return tmp_path / "corpus"


def write(root, out, **options):
    corpus = read_corpus(root, **options)
    results = Results(out, corpus.recordings)
    found = zip(results.corrected(corpus).recordings, (FOUND, FOUND[1:]), strict=True)
    results.write([recording.with_segments(phones) for recording, phones in found], ["phones"])
    return out


def labels(root, **options):
    return [plain(recording.segments) for recording in read_corpus(root, **options).recordings]


def test_results(root, tmp_path):
    pytest.importorskip("parselmouth")
    out = write(root, tmp_path / "out")
    assert praat_tiers(out / "wav" / "=a.1.TextGrid") == [
        ("bursts", [(0.5, 0.5, "b")]),
        ("phones", MAN),
        ("predicted", [(0, 0.25, ""), *plain(FOUND)]),
    ]
    assert (out / "segments.csv").read_text(encoding="utf-8").splitlines()[:3] == [
        "file,speaker,start,end,label,confidence,runner_up,source,previous,next",
        "wav/=a.1.wav,corpus,0.25,0.5,'=1+1,,,given,,'@U",
        "wav/=a.1.wav,corpus,0.5,0.75,'@U,0.75,a,predicted,'=1+1,",
    ]


def test_an_output_folder_inside_the_corpus_changes_nothing(root):
    before = read_corpus(root)
    write(root, root / "labels")
    write(root, root / "labels")
    write_worksheet(root / "round1", [(before.recordings[0], FOUND[0])], {})
    assert read_corpus(root) == before


def test_predictions_are_learned_from_only_on_request(root, tmp_path):
    out = write(root, tmp_path / "out")
    assert labels(root, labels=[out]) == [MAN, []]
    assert labels(root, labels=[out / "segments.csv"])[1] == []
    for source in (out, out / "segments.csv"):
        assert labels(root, labels=[source], tier="predicted", strict=True)[1] == plain(FOUND[1:2])
    again = write(root, tmp_path / "again", labels=[out], tier="predicted")
    names = [tier.name for tier in read_annotation(again / "wav" / "b.TextGrid")]
    assert names == ["predicted"]


def test_an_output_folder_is_not_a_corpus(root, tmp_path):
    with pytest.raises(SpeechmaniError, match="this is an output folder"):
        read_corpus(write(root, tmp_path / "out"))


def test_nobodys_labels_are_overwritten(root, tmp_path):
    with pytest.raises(SpeechmaniError, match=r"1\.TextGrid: .* an input file"):
        write(root, root)
    out = write(root, tmp_path / "out")
    shutil.rmtree(out / ".speechmani")
    with pytest.raises(SpeechmaniError, match="an input file"):
        write(root, out, labels=[out / "segments.csv"])
    grid(tmp_path / "mine" / "wav" / "b.TextGrid")
    with pytest.raises(SpeechmaniError, match="did not write"):
        write(root, tmp_path / "mine")


@pytest.fixture
def sheet(root, tmp_path):
    """Two tokens, which lie at 0.25 to 0.5 s and at 1.25 to 1.375 s in the worksheet."""
    first, second = read_corpus(root).recordings
    write_worksheet(tmp_path / "w", [(first, FOUND[0]), (second, Segment(0.125, 0.25, "???"))], {})
    return tmp_path / "w"


def fill(sheet, intervals):
    source = read_annotation(sheet / "worksheet.TextGrid")[1]
    return grid(
        sheet / "filled.TextGrid", span=source.span, label=intervals, source=plain(source.segments)
    )


def test_a_worksheet_holds_each_token_where_it_says(sheet):
    samples, rate = soundfile.read(sheet / "worksheet.wav")
    assert (rate, len(samples)) == (16000, 30000)
    assert np.abs(samples[4000:8000] - chirp()[4000:8000]).max() < 1e-3
    assert np.abs(samples[20000:22000] - chirp()[2000:4000]).max() < 1e-3
    assert (sheet / "worksheet.csv").read_text(encoding="utf-8").splitlines()[::2] == [
        "file,start,end,label,speaker,worksheet_start",
        "wav/b.flac,0.125,0.25,,corpus,1.25",
    ]


@pytest.mark.parametrize("name", ["", "worksheet.csv", "worksheet.TextGrid"])
def test_a_blank_worksheet_erases_nothing_and_is_remembered(root, sheet, name):
    corpus = read_corpus(root, labels=[sheet / name], empty="silence")
    assert [plain(r.segments) for r in corpus.recordings] == [MAN, []]
    assert [plain(r.offered) for r in corpus.recordings] == [
        [(0.25, 0.5, "???")],
        [(0.125, 0.25, "???")],
    ]
    assert not any(recording.tokens_only for recording in corpus.recordings)
    assert "no entry of this worksheet is filled" in corpus.problems[0].message


def test_a_filled_table(root, sheet):
    table = sheet / "worksheet.csv"
    text(table, table.read_text(encoding="utf-8").replace("0.25,,", "0.25,ʃ,").replace(",", ";"))
    for source in (table, sheet):
        assert labels(root, labels=[source]) == [MAN, [(0.125, 0.25, "ʃ")]]


def test_a_worksheet_does_not_hide_the_label_files_beside_it(root, sheet):
    grid(sheet / "wav" / "b.TextGrid")
    assert labels(root, labels=[sheet]) == [MAN, MAN]


def test_edges_may_move_and_a_token_may_be_split(root, sheet):
    filled = fill(sheet, [(0.2, 0.5, "e"), (1.25, 1.3, "t"), (1.3, 1.45, "s")])
    assert labels(root, labels=[filled], strict=True) == [
        [(0, 0.2, "m"), (0.2, 0.5, "e"), MAN[2]],
        [(0.125, 0.175, "t"), (0.175, 0.325, "s")],
    ]


def test_a_label_typed_between_two_tokens_goes_to_neither(root, sheet):
    corpus = read_corpus(root, labels=[fill(sheet, [(0.5, 1.25, "e"), (1.25, 1.375, "s")])])
    assert [plain(r.segments) for r in corpus.recordings] == [MAN, [(0.125, 0.25, "s")]]
    assert "'e', from 0.5 to 1.25 s, is left out" in corpus.problems[0].message


def test_a_worksheet_is_never_overwritten(root, sheet):
    with pytest.raises(SpeechmaniError, match="never overwritten"):
        write_worksheet(sheet, [(read_corpus(root).recordings[0], FOUND[0])], {})


def test_trusted_predictions_do_not_set_the_users_labels_aside(root, tmp_path):
    assert labels(root, labels=[write(root, tmp_path / "out")], tier="predicted")[0] == MAN
