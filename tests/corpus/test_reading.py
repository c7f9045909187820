import pickle

import pytest
from corpus_files import MAN, eaf, eaf_tier, grid, grid_text, plain, sound, text

from speechmani import SpeechmaniError
from speechmani.corpus import read_corpus, read_phone_tiers

WORDS = [(0.0, 0.5, "north"), (0.5, 1.0, "wind")]
PIT = [(0.0, 0.25, "p"), (0.25, 0.5, "i"), (0.5, 1.0, "t")]
BLANK = [(0, 1, "")]


@pytest.fixture
def root(tmp_path):
    """A corpus of one recording, a.wav."""
    return sound(tmp_path / "corpus" / "a.wav").parent


def labels(root, **options):
    return {r.name: plain(r.segments) for r in read_corpus(root, **options).recordings}


def report(root, **options):
    problems = read_corpus(root, keep_going=True, **options).problems
    return "\n".join(f"{problem.severity} {problem}" for problem in problems)


@pytest.mark.parametrize(
    ("audio", "annotation"),
    [
        ("ana/1.wav", "ana/1.TextGrid"),
        ("ANA/SA1.WAV", "ana/sa1.textgrid"),
        ("wav/ana/1.flac", "lab/ana/1.TextGrid"),
        ("ana/Audio/1.wav", "ana/TextGrids/1.TextGrid"),
        ("wav/1.wav", "checked by Ana/1.TextGrid"),
        ("grabaciones/1.wav", "annotations/1.TextGrid"),
        ("ana/take.1.wav", "take.1.wav.TextGrid"),
        ("\u00e3.wav", "a\u0303.TextGrid"),
    ],
)
def test_labels_pair_with_audio(tmp_path, audio, annotation):
    sound(tmp_path / audio)
    grid(tmp_path / annotation)
    assert list(labels(tmp_path).values()) == [MAN]
    assert report(tmp_path) == ""


def test_labels_never_go_to_another_speaker(tmp_path):
    for name in ("ana/1", "ana/2", "ben/2"):
        sound(tmp_path / f"{name}.wav")
    grid(tmp_path / "ben/1.TextGrid")
    grid(tmp_path / "2.TextGrid")
    assert not any(labels(tmp_path).values())
    assert "warning ben/1.TextGrid: not read, because no audio" in report(tmp_path)
    assert "could mean any of ana/2.wav, ben/2.wav" in report(tmp_path)


def test_wav_and_phones_win_and_litter_is_ignored(root):
    sound(root / "a.sph", format="NIST")
    text(root / "a.phn", "0 4000 m\n4000 8000 a\n8000 16000 n\n")
    text(root / "a.wrd", "0 16000 man\n")
    text(root / "a.txt", "0 16000 A man.\n")
    for litter in ("._a.wav", "__MACOSX/b.wav", ".partial-1/c.wav"):
        text(root / litter, "x")
    assert (labels(root), report(root)) == ({"a.wav": MAN}, "")
    assert labels(root, tier="words") == {"a.wav": [(0, 1, "man")]}


def test_a_backup_neither_wins_nor_goes_unmentioned(tmp_path):
    sound(tmp_path / "wav/a.wav"), sound(tmp_path / "wav/a.raw.wav")
    grid(tmp_path / "backup/a.TextGrid", PIT)
    grid(tmp_path / "textgrids/a.TextGrid")
    assert labels(tmp_path) == {"wav/a.raw.wav": [], "wav/a.wav": MAN}
    assert report(tmp_path).startswith("warning backup/a.TextGrid: not read")


def test_transcripts_are_not_errors(root):
    text(root / "a.lab", "the north wind\n")
    text(root / "a.csv", "time,f1\n0.1,500\n")
    assert report(root) == ""
    assert plain(read_corpus(root).recordings[0].utterances) == [(0, 1, "the north wind")]
    grid(root / "a.TextGrid")
    assert (labels(root), report(root)) == ({"a.wav": MAN}, "")


def test_text_files_that_may_have_been_meant_as_labels(root):
    text(root / "a.txt", "0.25 0.5 a\n")
    text(root / "Label Track.txt", "0.25\t0.5\ta\n")
    text(root / "README.txt", "Recorded in May.\n")
    assert "a.txt: it is not an Audacity label track" in report(root)
    assert "Label Track.txt: not read, because no audio" in report(root)
    assert "README" not in report(root)


def test_an_elan_file_finds_its_audio_by_its_link(root):
    media = '<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/field%20trip/a.wav" TIME_ORIGIN="250"/>'
    eaf(root / "story.eaf", [0, 250], eaf_tier("ph@Ana", (1, 1, 2, "a")), media)
    assert labels(root) == {"a.wav": [(0.25, 0.5, "a")]}


def test_phones_with_no_times_of_their_own_are_not_learned_from(root):
    eaf(root / "a.eaf", [0, None, 900], eaf_tier("phones", (1, 1, 2, "m"), (2, 2, 3, "a")))
    assert labels(root) == {"a.wav": []}
    assert "no times of their own" in report(root)
    partly = eaf_tier("phones", (1, 1, 2, "m"), (2, 2, 3, "a"), (3, 3, 4, "n"))
    eaf(root / "a.eaf", [0, None, 500, 900, None, None], partly + eaf_tier("x", (4, 5, 6, "?")))
    assert labels(root, empty="silence") == {"a.wav": [(0.5, 0.9, "n"), (0.9, 1, "")]}
    assert "left out: 'm' at 0.0 s, 'a' at 0.25 s" in report(root)


@pytest.mark.parametrize(
    ("tiers", "expected", "warning"),
    [
        ([("words", WORDS), ("Phone", MAN)], MAN, ""),
        ([("Ana - words", WORDS), ("Ana - phones", MAN)], MAN, ""),
        ([("ORT-MAU", WORDS), ("KAN-MAU", WORDS), ("MAU", MAN)], MAN, ""),
        ([("mots", WORDS), ("phonèmes", MAN)], MAN, ""),
        ([("Mary", WORDS), ("Speaker 2", MAN), ("bell", [(0.5, "x")])], MAN, ""),
        ([("Segments", WORDS), ("sounds", MAN)], MAN, ""),
        ([("phone notes", PIT), ("segment", MAN)], MAN, ""),
        ([("predicted", PIT), ("", MAN)], MAN, ""),
        ([("words", WORDS), ("phones", BLANK), ("predicted", PIT)], [], ""),
        ([("Ana - phones", BLANK), ("Ben - phones", MAN)], MAN, ""),
        ([("phones", MAN), ("phones", PIT)], [], "any of the tiers 'phones' (1), 'phones' (2)"),
        ([("one", [(0, 1, "x")]), ("two", MAN)], [], "any of the tiers 'one' (1), 'two' (2)"),
        ([("predicted", PIT)], [], "add --tier predicted"),
        ([("phones", WORDS)], [], "words rather than phones"),
        ([("words", WORDS)], [], "To take them for phones, add --tier words"),
        ([("phones", WORDS[:1])], WORDS[:1], ""),
        ([("phones (auto)", PIT), ("phones (by hand)", MAN)], [], "could be on any of the tiers"),
        ([("phones", MAN[:1]), ("creak", [(0.5, 1, "c")])], MAN[:1], ""),
        ([("tone", [(0, 1, "3")])], [(0, 1, "3")], ""),
        ([("vot", [(0, 0.05, "neg")])], [], ""),
    ],
)
def test_the_tier_that_is_picked(root, tiers, expected, warning):
    text(root / "a.TextGrid", grid_text(tiers))
    assert labels(root) == {"a.wav": expected}
    assert warning in report(root)
    assert bool(warning) == bool(report(root))


def test_words_are_not_mixed_with_other_files_phones(root):
    sound(root / "b.wav")
    grid(root / "a.TextGrid")
    grid(root / "b.TextGrid", transcription=WORDS)
    assert labels(root) == {"a.wav": MAN, "b.wav": []}
    assert "holds words rather than phones" in report(root)


def test_a_tier_by_name_or_number(root):
    grid(root / "a.TextGrid", phones=MAN, predicted=PIT, bursts=[(0.5, "b")])
    for tier in ("predicted", "Predicted", "2", 2):
        assert labels(root, tier=tier) == {"a.wav": PIT}
    assert "holds points" in report(root, tier="bursts")
    with pytest.raises(SpeechmaniError, match=r"no label file has a tier 'fones'.* 'phones', 'pre"):
        read_corpus(root, tier="fones")


def test_spellings_of_one_phone(root):
    spellings = ["\u00e3", "a\u0303", " \u00e3\u00a0", "\u00c3", "NA", "1", " ", "???", "?"]
    grid(root / "a.TextGrid", [(n / 10, (n + 1) / 10, s) for n, s in enumerate(spellings)])
    found = [label for *_, label in labels(root)["a.wav"]]
    assert found == ["ã", "ã", "ã", "Ã", "NA", "1", "???", "?"]


@pytest.mark.parametrize(("common", "rare"), [("ɡ", "g"), ("aː", "a:"), ("ə", "ǝ"), ("t͡ʃ", "tʃ")])
def test_look_alikes(root, common, rare):
    grid(root / "a.TextGrid", [(0, 0.2, common), (0.2, 0.4, common), (0.4, 0.6, rare)])
    assert f"at 0.400 s the label '{rare}'" in report(root)
    assert f"looks like '{common}'" in report(root)


def test_cleaning(root):
    dirty = [(0.5, 0.6, "c"), (0, 0.1004, "a"), (0.1, 0.1, "sp"), (0.1, 0.3, "b"), (0.3, 0.7, "x")]
    grid(root / "a.TextGrid", [*dirty, (0.65, 0.8, "y"), (0.8, 1.05, "d")])
    assert labels(root) == {"a.wav": [(0, 0.1, "a"), (0.1, 0.3, "b"), (0.8, 1, "d")]}
    assert "1 zero-length interval left out: 'sp' at 0.1 s" in report(root)
    assert "overlap are left out: 'x' at 0.3 s, 'c' at 0.5 s, 'y' at 0.65 s" in report(root)


@pytest.mark.parametrize(
    ("intervals", "span", "message"),
    [
        ([(0, 0.5, "m"), (0.5, 1.2, "a")], (0, 1.2), "past the end of the audio: 'a' at 0.5 s"),
        ([(0.2, 0.5, "m"), (0.5, 1.2, "")], (0.2, 1.2), "every label is shifted"),
        ([(-0.2, 0.5, "m"), (0.5, 1, "a")], (-0.2, 1), "start before the audio"),
    ],
)
def test_labels_that_do_not_fit_the_audio_are_left_out(root, intervals, span, message):
    grid(root / "a.TextGrid", intervals, span)
    assert labels(root) == {"a.wav": []}
    with pytest.raises(SpeechmaniError, match=f"a.TextGrid: .*{message}"):
        read_corpus(root, strict=True)


def test_audio_cut_after_it_was_labelled(root):
    grid(root / "a.TextGrid", [*MAN, (1, 1.5, "")], (0, 1.5))
    assert report(root).startswith("error a.TextGrid: it lasts 1.5 s and its audio 1 s")
    assert labels(root) == {"a.wav": []}


def test_empty_silence(root):
    sound(root / "b.wav"), sound(root / "c.wav")
    grid(root / "a.TextGrid", [(0, 0.25, ""), (0.25, 0.5, "q"), (0.5, 1, "ax")])
    text(root / "b.txt", "0.25\t0.5\ta\n")
    grid(root / "c.TextGrid", BLANK)
    assert labels(root, empty="silence", phone_map="timit39") == {
        "a.wav": [(0, 0.25, ""), (0.5, 1, "ah")],
        "b.wav": [(0, 0.25, ""), (0.25, 0.5, "a"), (0.5, 1, "")],
        "c.wav": [],
    }


def test_speakers_come_from_table_pattern_utt2spk_and_subfolder(tmp_path):
    for name in ("t_1", "p_2", "3", "4"):
        sound(tmp_path / "c" / "wav" / f"folder{name[-1]}" / f"{name}.wav")
    text(tmp_path / "c" / "utt2spk", "t_1 k\np_2 k\n3 k\n")
    table = text(tmp_path / "t.csv", "file,speaker\nt_1.wav,table\n")
    corpus = read_corpus(tmp_path / "c", labels=[table], speaker_pattern="([a-z])_")
    assert [r.speaker for r in corpus.recordings] == ["table", "p", "k", "folder4"]
    assert pickle.loads(pickle.dumps(corpus)) == corpus


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"speaker_pattern": "("}, "not a regular expression"),
        ({"speaker_pattern": "a"}, "has no group"),
        ({"speaker_pattern": "(z)"}, "matches no recording"),
        ({"phone_map": "timit93"}, "no such phone map"),
        ({"labels": ["nowhere.csv"]}, "nowhere.csv: no such file"),
    ],
)
def test_wrong_options(root, options, message):
    with pytest.raises(SpeechmaniError, match=message):
        read_corpus(root, **options)


def test_no_audio(root):
    with pytest.raises(SpeechmaniError, match="this is a file"):
        read_corpus(root / "a.wav")
    (root / "a.wav").unlink()
    with pytest.raises(SpeechmaniError, match="no audio files"):
        read_corpus(root)


def test_a_kaldi_data_folder(tmp_path):
    sound(tmp_path / "audio" / "x.wav")
    data = tmp_path / "data" / "train"
    text(data / "wav.scp", f"../rec audio/x.wav\nrun touch {tmp_path / 'ran'} |\n")
    text(data / "segments", "u1 ../rec 0.0 0.5\nu2 ../rec 0.5 1.0\n")
    text(data / "utt2spk", "u1 ana\nu2 ana\n")
    text(data / "phones.ctm", "u1 1 0 0.25 m\nu1 1 0.25 0.25 a\nu2 1 0 0.5 n\n")
    text(data / "a_words.ctm", "u1 1 0 0.5 north\n")
    (recording,) = read_corpus(data).recordings
    assert (recording.name, recording.speaker, plain(recording.segments)) == (
        "_rec.wav",
        "ana",
        MAN,
    )
    assert "error wav.scp: line 2" in report(data)
    assert "commands are never run" in report(data)
    assert not (tmp_path / "ran").exists()


def test_a_master_label_file(root, tmp_path):
    sound(root / "b.wav")
    content = '#!MLF!#\n"*/b.lab"\n0 5000000 p\n.\n"/home/ana/a.rec"\n0 2500000 m\n.\n'
    mlf = text(tmp_path / "all.mlf", content)
    assert labels(root, labels=[mlf]) == {"a.wav": MAN[:1], "b.wav": [(0, 0.5, "p")]}


def test_later_labels_win(root, tmp_path):
    grid(root / "a.TextGrid")
    folder = grid(tmp_path / "second" / "a.TextGrid", PIT[1:]).parent
    table = text(tmp_path / "t.csv", "file,start,end,label\na.wav,0.25,0.6,e\n")
    assert labels(root, labels=[table, folder]) == {"a.wav": PIT[1:]}
    assert labels(root, labels=[folder, table]) == {"a.wav": [(0.25, 0.6, "e"), (0.6, 1, "t")]}
    assert labels(root, labels=[folder / "a.TextGrid"]) == {"a.wav": PIT[1:]}


@pytest.mark.parametrize(
    "cell", ["ana/1.wav", r".\ana\1.WAV", r"C:\Users\me\c\ana\1.wav", "c/ana/1.wav", "ana/1"]
)
def test_a_table_names_a_file(tmp_path, cell):
    sound(tmp_path / "c/ana/1.wav"), sound(tmp_path / "c/ben/1.wav")
    table = text(tmp_path / "t.csv", f"file,label\n{cell},a\n")
    assert labels(tmp_path / "c", labels=[table]) == {"ana/1.wav": [(0, 1, "a")], "ben/1.wav": []}


def test_unlabelled_tokens_limit_what_is_labelled_in_the_tables_files(root):
    sound(root / "b.wav"), sound(root / "c.wav")
    table = text(root / "t.csv", "file,start,end,label\na.wav,0,0.5,m\nb.wav,0.25,0.5,\n")
    recordings = read_corpus(root, labels=[table]).recordings
    assert [r.tokens_only for r in recordings] == [True, True, False]
    assert plain(recordings[1].segments) == [(0.25, 0.5, "???")]
    assert "t.csv: this table of labels is not read" in report(root)


def test_a_list_of_speakers_erases_no_labels(root):
    grid(root / "a.TextGrid")
    table = text(root / "t.csv", "file,speaker\na.wav,ana\n")
    (recording,) = read_corpus(root, labels=[table]).recordings
    assert (recording.speaker, plain(recording.segments)) == ("ana", MAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("file,onset,offset,label\na.wav,0,0.5,m\n", "fatal t.csv: it has no column start"),
        ("file,von,bis,label\na.wav,0,500,m\n", "though it has 'von', 'bis'"),
        ("file,start,label\na.wav,0,m\n", "fatal t.csv: it has no column end"),
        ("file,label\nz.wav,m\n", "fatal t.csv: no row names a recording"),
        ("file,label\na.wav,m\nz.wav,m\n", "error t.csv: line 3: no recording is named 'z.wav'"),
        ("file,start,end,label\na.wav,0,500,m\n", "rows for a.wav: its labels run past the end"),
        ("file,start,end\na.wav,,1\na.wav,0,1\n", "error t.csv: line 2: start or end is empty"),
        ("file,start,end\na.wav,zero,one\n", "fatal t.csv: no row can be used. line 2: start"),
        ("file,vowel\na.wav,i\n", "warning t.csv: it has no column `label`"),
        ("file,label\na.wav,?\n", "a spreadsheet also writes it for IPA letters"),
    ],
)
def test_a_table_is_never_misread_in_silence(root, content, message):
    assert message in report(root, labels=[text(root / "t.csv", content)])


def test_phone_tiers_need_no_audio(tmp_path):
    grid(tmp_path / "ref" / "ana" / "1.TextGrid", words=WORDS, phones=MAN, predicted=PIT)
    text(tmp_path / "ref" / "ben" / "1.lab", "#\n0.5 125 ax\n")
    found = read_phone_tiers(tmp_path / "ref", phone_map="timit39")
    assert {key: plain(found[key]) for key in found} == {"ana/1": MAN, "ben/1": [(0, 0.5, "ah")]}
    assert plain(read_phone_tiers(tmp_path / "ref", prefer_predicted=True)["ana/1"]) == PIT
    table = text(tmp_path / "t.csv", "file,start,end,label\nana\\1.wav,0,0.25,m\n")
    assert plain(read_phone_tiers(table)["ana/1"]) == MAN[:1]
    with pytest.raises(SpeechmaniError, match="no labels found"):
        read_phone_tiers(sound(tmp_path / "audio" / "a.wav").parent)


@pytest.mark.parametrize(
    ("name", "recordings", "speakers"),
    [("timit-sample", 160, 16), ("arctic-slt", 1132, 1), ("voxangeles", 132, 3)],
)
def test_public_corpora_read_without_a_problem(data, name, recordings, speakers):
    corpus = read_corpus(data(name))
    assert (len(corpus.recordings), corpus.problems) == (recordings, ())
    assert len({recording.speaker for recording in corpus.recordings}) == speakers
