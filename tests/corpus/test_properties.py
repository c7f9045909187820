"""Round trips with awkward labels, and fuzzing of every parser."""

import random
from contextlib import suppress
from itertools import accumulate, pairwise

import pytest
from corpus_files import MAN, eaf, eaf_tier, grid, plain, praat_tiers, segments, sound, text
from hypothesis import given
from hypothesis import strategies as st

from speechmani import SpeechmaniError
from speechmani.corpus import Tier, read_annotation, read_corpus, write_annotation

PIECES = [
    *"aʃŋǃ˥ é\u0303\u00a0\"'=+-@!#<>&,;\\\t\n[]中😀",
    *["NA", "null", "1", "0,5", "</script><b>", "=1+1", '""', "IntervalTier", ";;", "???"],
]
CANNOT_HOLD = {".txt": "\t\n", ".ctm": " \t\n\u00a0"}


@st.composite
def intervals(draw, without="", per_s=1000):
    pieces = st.sampled_from([piece for piece in PIECES if piece not in without])
    labels = draw(st.lists(st.lists(pieces, min_size=1, max_size=4), min_size=1, max_size=6))
    steps = draw(st.lists(st.integers(1, 10**6), min_size=len(labels), max_size=len(labels)))
    edges = pairwise(step / per_s for step in accumulate([0, *steps]))
    return [(*edge, "".join(label)) for edge, label in zip(edges, labels, strict=True)]


@pytest.mark.parametrize("suffix", [".TextGrid", ".eaf", ".txt", ".ctm", ".csv"])
@given(st.data())
def test_round_trip(tmp_path_factory, suffix, data):
    path = tmp_path_factory.getbasetemp() / f"round{suffix}"
    written = data.draw(intervals(CANNOT_HOLD.get(suffix, "")))
    write_annotation(path, [Tier("phones", segments(written))])
    assert [plain(tier.segments) for tier in read_annotation(path)] == [written]


@given(intervals(per_s=44100), intervals())
def test_praat_reads_our_textgrids_unchanged(tmp_path_factory, written, marks):
    pytest.importorskip("parselmouth")
    path = tmp_path_factory.getbasetemp() / "praat.TextGrid"
    points = [(start, start, label) for start, _, label in marks]
    tiers = [
        Tier("fónes", segments(written), span=(0, written[-1][1])),
        Tier('"b"', segments(points), points=True),
    ]
    write_annotation(path, tiers)
    assert praat_tiers(path) == [("fónes", written), ('"b"', points)]


def mutations(original, count):
    chance = random.Random(0)
    splices = [b'"', b"\n", b"\0", b"\xff\xff", b"-", b"1e999", b"9" * 5000, b"nan", b"/0", b"<"]
    splices += [b"#", b"\t", b",", b" ", b".", b"///\n", b"\\377", "٣".encode(), b"0"]
    for _ in range(count):
        data = bytearray(original)
        for _ in range(chance.randint(1, 4)):
            start, other = (chance.randrange(len(data) + 1) for _ in range(2))
            insert = chance.choice([b"", *splices, chance.randbytes(2), data[other : other + 20]])
            data[start : start + chance.choice([0, 1, 2, 8, 40])] = insert
        yield bytes(data)


SAMPLES = {
    "a.phn": "0 4000 m\n4000 16000 a\n",
    "a.lab": "0 2500000 m\n2500000 5000000 \\312\\203\n",
    "a.rec": "separator ;\n#\n0.25 125 m\n0.5 125 a\n",
    "a.mlf": '#!MLF!#\n"*/a.lab"\n0 2500000 m\n.\n"*/b.lab"\n0 2500000 a\n.\n',
    "a.txt": "0\t0.25\tm\n0.25\t0.5\ta\n",
    "a.ctm": "a 1 0 0.25 m\na 1 0.25 0.25 a 0.9\n",
    "a.csv": 'tier,start,end,label\nt,0,0.25,m\nt,0.25,0.5,"a,b"\n',
    "a.rttm": "SPEAKER a 1 0 0.5 <NA> <NA> A <NA>\nSPEAKER a 1 0.4 0.5 <NA> <NA> B <NA> <NA>\n",
    "a.stm": "a 1 A 0 0.5 ma ni\na 1 B 0.4 0.9 <o,f0> su\n",
    "a.tsv": "A\tAnn\t0\t0.5\tma ni su\nB\tBen\t0.4\t0.9\tto ka la\n",
    "wav.scp": "a a.wav\nb sox b.flac -t wav - |\n",
    "segments": "u1 a 0.0 0.5\nu2 a 0.5 1.0\n",
    "utt2spk": "a ana\n",
}


def fuzz(path, count=150, **options):
    """Whatever the bytes, the corpus is read, or refused with our own error."""
    sound(path.with_name("a.wav"))
    outcomes = set()
    for data in mutations(path.read_bytes(), count):
        path.write_bytes(data)
        corpus = read_corpus(path.parent, keep_going=True, **options)
        outcomes.add(bool(corpus.problems))
        (recording,) = corpus.recordings
        edges = [time for s in recording.segments for time in (s.start, s.end)]
        assert edges == sorted(edges), data
        assert all(0 <= s.start < s.end <= 1 for s in recording.segments), data
        with suppress(SpeechmaniError):
            write_annotation(path.parent / ".b.TextGrid", recording.tiers, note=lambda _: None)
    assert True in outcomes


@pytest.mark.parametrize("name", SAMPLES)
def test_fuzzing_line_formats(tmp_path, name):
    fuzz(text(tmp_path / name, SAMPLES[name]), empty="silence")


@pytest.mark.parametrize("form", ["text", "short text", "chronological text", "binary"])
def test_fuzzing_textgrids(tmp_path, form):
    parselmouth = pytest.importorskip("parselmouth")
    path = grid(tmp_path / "a.TextGrid", bursts=[(0.5, "b")], phones=MAN)
    parselmouth.praat.call(parselmouth.read(str(path)), f"Save as {form} file", str(path))
    fuzz(path)


def test_fuzzing_elan(tmp_path):
    tiers = eaf_tier("phones", (1, 1, 2, "m"), (2, 2, 3, "a"))
    tiers += eaf_tier("notes", (3, 'ANNOTATION_REF="a1"', "x"), parent="phones")
    fuzz(eaf(tmp_path / "a.eaf", [0, None, 1000], tiers))


def test_fuzzing_tables(tmp_path):
    table = text(tmp_path / "1" / "t.csv", 'file,start,end,label\na.wav,0,0.5,"m"\na,0.5,1,\n')
    fuzz(table, labels=[table])
    phone_map = text(tmp_path / "2" / "map.tsv", "m\tn\na\tb\n")
    fuzz(phone_map, phone_map=phone_map)
    source = [(0.25, 0.5, "a.wav 0.5-0.75 (here at 0.25)")]
    sheet = grid(tmp_path / "3" / "worksheet.TextGrid", label=MAN[1:2], source=source)
    fuzz(sheet, labels=[sheet])


@pytest.mark.parametrize("suffix", [".TextGrid", ".lab", ".txt", ".ctm", ".csv", ".phn"])
@pytest.mark.parametrize("filler", ['"', "[ ", "word ", "1", " ", "'"])
def test_a_long_run_of_one_thing_is_refused_without_backtracking(tmp_path, suffix, filler):
    head = 'File type = "ooTextFile"\nObject class = "TextGrid"\n' if suffix == ".TextGrid" else ""
    with pytest.raises(SpeechmaniError):
        read_annotation(text(tmp_path / f"a{suffix}", f"{head}{filler * 100_000}x"), note=str)


@pytest.mark.parametrize("label", ["aʃ", "ʃaʃ", "é", "ɑː"])
def test_a_little_utf_8_is_not_taken_for_another_encoding(tmp_path, label):
    (path := tmp_path / "one.ctm").write_text(f"one 1 0 0.001 {label}\n", encoding="utf-8")
    assert plain(read_annotation(path)[0].segments) == [(0, 0.001, label)]
