"""Every way to say who spoke, and what they said, gives the same annotation."""

import random
from itertools import pairwise

import numpy as np
import pytest
from corpus_files import MAN, chirp, eaf, eaf_tier, grid, plain, sound, text

from speechmani import SpeechmaniError
from speechmani.corpus import read_corpus, read_phone_tiers

TURNS = [("Ann", 0, 2, "Ann"), ("Carl", 1.5, 3, "Carl"), ("Ann", 3, 4, "Ann")]
SAID = [("Ann", 0, 2, "ma ni su"), ("Carl", 1.5, 3, "to ka la"), ("Ann", 3, 4, "mhm")]
ANN, CARL = ([each[1:] for each in SAID if each[0] == who] for who in ("Ann", "Carl"))
MA, SU = [(0.25, 0.5, "m"), (0.5, 1, "a")], [(0.75, 1.25, "s"), (1.25, 1.5, "u")]


@pytest.fixture
def root(tmp_path):
    return sound(tmp_path / "corpus" / "a.wav", chirp(16000, 4)).parent


def read(root, **options):
    corpus = read_corpus(root, **options)
    assert corpus.problems == ()
    return corpus.recordings[0]


def owned(items):
    return [(s.speaker, s.start, s.end, s.label) for s in items]


def lines(template, rows=SAID):
    return "".join(template.format(*row, duration=row[2] - row[1]) + "\n" for row in rows)


def talk(root, **tiers):
    grid(root / "a.TextGrid", span=(0, 4), **tiers)


@pytest.mark.parametrize(
    "name",
    ["{0} - {1}s", "{0} - {1}", "{1}s@{0}", "{0}_{1}s", "{1}s-{0}", "{1}s ({0})", "{0} {1}s"],
)
def test_words_and_phones_go_to_their_own_speaker(root, name):
    tiers = {("Ann", "word"): [(0.25, 1, "ma")], ("Carl", "word"): [(0.75, 1.5, "su")]}
    tiers |= {("Ann", "phone"): MA, ("Carl", "phone"): SU}
    talk(root, style=[(0, 4, "reading aloud")], **{name.format(*k): v for k, v in tiers.items()})
    recording = read(root)
    assert owned(recording.turns) == [("Ann", 0.25, 1, "Ann"), ("Carl", 0.75, 1.5, "Carl")]
    assert owned(recording.words) == [("Ann", 0.25, 1, "ma"), ("Carl", 0.75, 1.5, "su")]
    assert [plain(recording.annotation.of(who).phones) for who in ("Ann", "Carl")] == [MA, SU]
    assert [tier.name for tier in recording.tiers if not tier.key] == ["style"]
    assert {k: plain(v) for k, v in read_phone_tiers(root).items()} == {
        "a (Ann)": MA,
        "a (Carl)": SU,
    }


def test_choosing_one_speakers_tier_keeps_the_others_turns(root):
    talk(root, **{"Ann - phones": MA, "Carl - phones": SU})
    recording = read(root, tier="Ann - phones")
    assert owned(recording.segments) == [("Ann", *phone) for phone in MA]
    assert owned(recording.turns)[1] == ("Carl", 0.75, 1.5, "Carl")
    assert len(read(root, tier="phones").segments) == 4


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", lines("NT\t{0}\t{1}\t{2}\t{3}")),
        ("a.txt", "Code\tName\tFrom\tTo\tSaid\n" + lines("X\t{0}\t{1}\t{2}\t{duration}\t{3}")),
        ("a.txt", lines("c{1}\t{0}\t{1}\t{2}\t{3}")),
        ("a.txt", lines("ft\t{0}\t{1}\t{2}\tin other words") + lines("tx\t{0}\t{1}\t{2}\t{3}")),
        ("a.csv", lines("{0};;{1};{2};{3}")),
        (
            "a.stm",
            ";; comment\na 1 inter_segment_gap 4 9\n" + lines("a 1 {0} {1} {2} <o,f0,male> {3}"),
        ),
        ("all.stm", lines("a A {0} {1} {2} {3}")),
        ("a.csv", "speaker,start,end,text\n" + lines("{0},{1},{2},{3}")),
        ("all.csv", "file,Speaker,start,end,Transcription\n" + lines("a.wav,{0},{1},{2},{3}")),
        ("all.csv", "file,speaker,start,end,label\n" + lines("a.wav,{0},{1},{2},{3}")),
    ],
    ids=[
        "FAVE",
        "ELAN's export",
        "mistyped codes",
        "translated",
        "FAVE as CSV",
        "STM",
        "STM of many",
        "beside",
        "table",
        "labels",
    ],
)
def test_lists_of_utterances(root, name, content):
    text(root / name, content)
    recording = read(root)
    assert (owned(recording.utterances), recording.segments) == (SAID, ())
    assert {turn.speaker for turn in recording.turns} == {"Ann", "Carl"}
    assert [tier.name for tier in recording.tiers if tier.key] == ["Ann - text", "Carl - text"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.rttm", lines("SPEAKER x 1 {1} {duration} <NA> <NA> {0} <NA> <NA>")),
        ("all.rttm", "SPKR-INFO a 1\n" + lines("SPEAKER a 1 {1} {duration} <NA> <NA> {0} <NA>")),
        ("a.csv", "start,end,speaker\n" + lines("{1},{2},{0}")),
        ("turns.csv", "file,start,end,speaker\n" + lines("a,{1},{2},{0}") + "a,1,2,"),
        ("turns.csv", "file,start,end,speaker,label\n" + lines("a,{1},{2},{0},{0}")),
        ("turns.csv", "file,start,end,speaker,label\n" + lines("a,{1},{2},{0},talk")),
    ],
    ids=["RTTM", "RTTM of many", "beside", "table", "names as labels", "any label"],
)
@pytest.mark.parametrize("is_given", [False, True])
def test_turns_are_never_phones(root, name, content, is_given):
    path = text(root / name, content)
    recording = read(root, labels=[path] * is_given)
    assert (owned(recording.turns), recording.segments, recording.tokens_only) == (TURNS, (), False)


def test_phones_that_name_nobody_go_to_whoever_speaks(root):
    phones = [(0.25, 0.5, "m"), (2.25, 2.5, "a")]
    talk(root, speaker=[(0, 2, "Ann"), (2, 4, "Carl")], phones=phones)
    table = text(root.parent / "t.csv", "file,start,end,label\na,2.25,2.5,e\n")
    assert owned(read(root, labels=table).segments) == [
        ("Ann", *phones[0]),
        ("Carl", 2.25, 2.5, "e"),
    ]


def test_speakers_of_a_table_and_of_kaldi_are_not_merged(root):
    rows = [("Ann", 0.25, 0.5, "m"), ("Carl", 0.4, 0.6, "s")]
    table = text(
        root.parent / "t.csv", "speaker,start,end,label,file\n" + lines("{},{},{},{},a", rows)
    )
    assert owned(read(root, labels=table).segments) == rows
    apart = [
        text(
            root.parent / f"{row[0]}.csv",
            "speaker,start,end,label,file\n" + lines("{},{},{},{},a", [row]),
        )
        for row in rows
    ]
    assert owned(read(root, labels=apart).segments) == rows
    text(root / "segments", lines("u{1} a {1} {2}"))
    text(root / "utt2spk", lines("u{1} {0}"))
    assert owned(read(root).turns) == TURNS
    with pytest.raises(SpeechmaniError, match="'Eva', 'Ivo', with no times"):
        read_corpus(
            sound(root.parent / "b/a.wav").parent,
            labels=text(table, "file,speaker\na,Eva\na,Ivo"),
            strict=True,
        )


def test_tiers_named_for_their_speakers_and_not_their_translations(root):
    talk(root, Spanish=[(0, 2, "hola mi amigo")], Ann=ANN, Carl=CARL, Eve=[(0.5, 0.7, "mm")])
    assert owned(read(root, transcribed=True, ignore_tier="Eve").utterances) == SAID
    assert plain(read(root, transcribed=True, transcript_tier="spanish").utterances) == [
        (0, 2, "hola mi amigo")
    ]
    with pytest.raises(SpeechmaniError, match="no label file has a tier 'Anna'"):
        read_corpus(root, transcript_tier=["Anna"])


def test_tiers_of_notes_beside_the_phones_are_not_speakers(root):
    talk(root, phones=MA, topic=[(0, 2, "life on the farm")], task=[(2, 4, "reading the list")])
    recording = read(root)
    assert (recording.annotation.speakers, recording.utterances) == (("",), ())
    assert [tier.name for tier in recording.tiers if not tier.key] == ["topic", "task"]


def test_of_two_transcripts_that_tie_neither_is_guessed(root):
    talk(root, Abui=ANN, Malay=[(0, 2, "saya dan kamu")])
    corpus = read_corpus(root, transcribed=True)
    assert corpus.recordings[0].utterances == ()
    assert "'Abui' (1), 'Malay' (2), so none is read" in corpus.problems[0].message


def test_elans_participants_and_dependent_tiers(root):
    tiers = eaf_tier("ref@A", (1, 1, 3, "story.001"), (2, 4, 5, "story.003"))
    tiers += eaf_tier("ft@A", (3, 'ANNOTATION_REF="a1"', "my own mother"), parent="ref@A")
    said = (4, 'ANNOTATION_REF="a1"', "ma ni su"), (5, 'ANNOTATION_REF="a2"', "")
    tiers += eaf_tier("tx@A", *said, parent="ref@A") + eaf_tier("B", (6, 2, 4, "mhm"))
    tiers += eaf_tier("words", (7, 2, 3, "mhm"), parent="B")
    for tier, who in (("ref@A", "Ann"), ("tx@A", "Ann"), ("B", "Carl")):
        tiers = tiers.replace(f'TIER_ID="{tier}"', f'TIER_ID="{tier}" PARTICIPANT="{who}"')
    eaf(root / "a.eaf", [0, 1500, 2000, 3000, 4000], tiers)
    recording = read(root)
    assert owned(recording.utterances) == [SAID[0], ("Carl", 1.5, 3, "mhm"), ("Ann", 3, 4, "")]
    assert (owned(recording.words), recording.segments) == ([("Carl", 1.5, 2, "mhm")], ())
    assert [tier.name for tier in recording.tiers if tier.key] == ["tx@A", "B", "words"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "ma\nni"),
        ("a.txt", "0 16000 ma ni"),
        ("a.lab", "ma ni"),
        ("all.csv", "file;text\na;ma\na.wav;ni"),
        ("a.tsv", "start\tend\ttext\n0\t4\tma ni"),
    ],
)
def test_transcripts_of_one_speaker(root, name, content):
    text(root / name, content)
    recording = read(root)
    assert (owned(recording.utterances), recording.turns) == ([("", 0, 4, "ma ni")], ())


@pytest.mark.parametrize(("name", "speaker"), [("Ann", "Ann"), ("Speaker 1", "corpus")])
def test_a_lone_speaker_is_the_recordings_own(root, name, speaker):
    talk(root, **{f"{name} - phones": MAN})
    recording = read(root)
    assert (recording.speaker, recording.turns, recording.segments[0].speaker) == (speaker, (), "")


def test_a_diarisers_numbers_are_not_the_same_people_in_each_recording(root):
    sound(root / "b.wav")
    rows = (
        f"SPEAKER {r} 1 0.{n} 0.3 <NA> <NA> SPEAKER_0{n} <NA> <NA>" for r in "ab" for n in (0, 1)
    )
    text(root / "all.rttm", "\n".join(rows))
    assert [r.annotation.speakers for r in read_corpus(root).recordings] == [
        (f"{r}/SPEAKER_00", f"{r}/SPEAKER_01") for r in "ab"
    ]


def test_files_that_cannot_be_joined_are_named(root):
    text(root / "a.stm", lines("a 1 {0} {1} {2} {3}"))
    text(root / "a.rttm", lines("SPEAKER a 1 {1} {duration} <NA> <NA> x{0} <NA> <NA>"))
    corpus = read_corpus(root)
    assert corpus.recordings[0].annotation.speakers == ("Ann", "Carl")
    assert "a.rttm: not read, because its speakers are 'xAnn', 'xCarl'" in str(corpus.problems[0])
    (root / "a.stm").unlink()
    text(root / "a.txt", "ma ni su to ka la")
    corpus = read_corpus(root)
    assert corpus.recordings[0].utterances == ()
    assert "does not say who says what" in corpus.problems[0].message


def test_a_faulty_line_of_a_fave_transcript_is_named(root):
    text(root / "a.txt", lines("X\t{0}\t{1}\t{2}\t{3}") + "X\tAnn\t4\t3.5\tno")
    with pytest.raises(SpeechmaniError, match=r"a\.txt: line 4"):
        read_corpus(root, strict=True)


@pytest.mark.parametrize(("leak", "channels"), [(0.1, [2, 1]), (1, [None, None])])
def test_each_speakers_channel_is_found_where_they_talk_alone(root, leak, channels):
    time = np.arange(64000) / 16000
    ann, carl = chirp(16000, 4) * (time < 2.5) / 20, chirp(16000, 4)[::-1] * (time > 0.5) / 2
    sound(root / "a.wav", np.c_[carl + leak * ann, ann + leak * carl])
    talk(root, **{"Ann - phones": [(0, 2.5, "a")], "Carl - phones": [(0.5, 4, "i")]})
    assert [turn.channel for turn in read(root).turns] == channels


@pytest.mark.parametrize("seed", range(10))
def test_every_item_lies_in_a_turn_of_its_own_speaker(root, seed):
    chance, tiers = random.Random(seed), {}
    for who in ("Ann", "Bo", "Cy"):
        edges = [n / 50 for n in sorted(chance.sample(range(200), 20))]
        tiers[f"{who} - phones"] = [(*e, chance.choice(["a", "s", ""])) for e in pairwise(edges)]
    talk(root, **dict(chance.sample(sorted(tiers.items()), 3)))
    annotation = read(root).annotation
    for who in ("Ann", "Bo", "Cy"):
        own = annotation.of(who)
        assert plain(own.phones) == [each for each in tiers[f"{who} - phones"] if each[2]]
        assert all(
            any(t.start <= s.start and s.end <= t.end for t in own.turns) for s in own.phones
        )
