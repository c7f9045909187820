"""What each program's edits do to a results folder."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import soundfile
import soxr
from corpus_files import grid, plain, sound, text
from results_files import (
    Praat,
    checked_rows,
    open_table,
    retype,
    run,
    save_table,
    speech,
    tiers_of,
)

from speechmani import Segment, SpeechmaniError, SpeechmaniWarning
from speechmani.corpus import ChangedError, Results, output_file, output_folder, read_corpus

GUESS = [Segment(0, 0.25, "m", 0.9), Segment(0.25, 0.5, "ə", 0.6), Segment(0.5, 1, "n", 0.7)]
OTHER = [Segment(0, 0.4, "s", 0.5), Segment(0.4, 0.7, "i", 0.5), Segment(0.7, 1, "s", 0.5)]
ALIGNED = [replace(phone, source="aligned") for phone in GUESS]
WORDS = [Segment(0, 0.5, "mə", 0.9, source="aligned"), Segment(0.5, 1, "n", 0.9, source="aligned")]


@pytest.fixture
def corpus(tmp_path):
    for seed, name in enumerate(("a", "sub/b")):
        speech(tmp_path / "corpus" / f"{name}.wav", seed)
    return read_corpus(tmp_path / "corpus")


@pytest.fixture
def out(corpus, tmp_path):
    run(corpus, tmp_path / "out", GUESS)
    return tmp_path / "out"


@pytest.fixture
def aligned(corpus, tmp_path):
    run(corpus, tmp_path / "out", ALIGNED, WORDS)
    return tmp_path / "out"


def learned(corpus, out, guess=OTHER, **options):
    """Run again, and give what the model would have learned from in the first recording."""
    return plain(run(corpus, out, guess, **options).recordings[0].segments)


def words_in_table(out):
    return [(row["label"], row["word"]) for row in open_table(out) if row["file"] == "a.wav"]


def test_a_changed_label_is_kept_and_learned_from_for_good(corpus, out):
    retype(out / "a.TextGrid", '"ə"', '"o"')
    for guess in (OTHER, GUESS, OTHER):
        assert learned(corpus, out, guess) == checked_rows(out) == [(0.25, 0.5, "o")]
    assert tiers_of(out / "a.TextGrid") == {
        "predicted": [(0, 0.25, "s"), (0.25, 0.5, "o"), (0.5, 0.7, "i"), (0.7, 1, "s")],
        "checked": [(0.25, 0.5, "checked")],
    }


def test_a_mark_checks_what_is_under_it_and_keeps_its_words(corpus, out):
    (window := Praat(out / "a.TextGrid"))["Checked"] = [(0, 0.52, "ok, Ana"), (0.52, 1, "")]
    window.save()
    assert learned(corpus, out) == learned(corpus, out) == plain(GUESS[:2])
    assert tiers_of(out / "a.TextGrid")["checked"] == [(0, 0.52, "ok, Ana")]


def test_an_emptied_interval_is_a_pause(corpus, out):
    retype(out / "a.TextGrid", '"n"', '""')
    assert learned(corpus, out) == learned(corpus, out) == [(0.5, 1, "")]


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-8-sig")])
@pytest.mark.filterwarnings("ignore:.*garbled")
def test_a_spreadsheet_changes_only_what_the_user_typed(corpus, out, separator, encoding):
    rows = open_table(out)
    rows[0]["label"], rows[2]["source"] = "b", "checked"
    save_table(out, rows[::-1], separator, encoding)
    assert learned(corpus, out) == checked_rows(out) == [(0, 0.25, "b"), (0.5, 1, "n")]


def saved_in(code_page):
    return lambda content: content.decode().encode(code_page, "replace")


def opened_in(code_page):
    return lambda content: content.decode(code_page, "replace").encode("utf-8-sig")


@pytest.mark.parametrize(
    "garble",
    [
        *map(saved_in, ["ascii", "cp1250", "cp1251", "cp1252", "cp1253", "cp850", "mac_roman"]),
        *map(opened_in, ["cp1250", "cp1251", "cp1252", "cp437", "mac_roman"]),
        lambda content: saved_in("ascii")(content.replace("ā".encode(), b"a")),
        lambda content: saved_in("ascii")(content).decode().encode("utf-8-sig"),
    ],
)
def test_garbled_letters_are_no_corrections(corpus, tmp_path, garble):
    labels = ["m", "ɛ", "é", "tʃ", "β", "ā", "š", "ɔ̃"]
    phones = [Segment(n / 8, (n + 1) / 8, label, 0.5) for n, label in enumerate(labels)]
    run(corpus, out := tmp_path / "out", phones)
    table = out / "segments.csv"
    table.write_bytes(garble(table.read_bytes().replace(b",m,0.5", b",b,0.5", 1)))
    with pytest.warns(SpeechmaniWarning, match="garbled some letters"):
        assert learned(corpus, out) == [(0, 0.125, "b")]


def test_a_letter_that_was_typed_and_then_lost_stops_the_run(corpus, out):
    rows = open_table(out)
    rows[0]["label"] = "tʃ"
    save_table(out, rows, encoding="cp1252")
    with pytest.raises(SpeechmaniError, match=r"not saved as UTF-8, so 't\?' at 0.0 s of a.wav"):
        learned(corpus, out)


def test_replacing_a_letter_everywhere_is_a_correction(corpus, out):
    table = out / "segments.csv"
    table.write_text(table.read_text("utf-8").replace("ə", "ɛ"), "utf-8")
    assert learned(corpus, out) == [(0.25, 0.5, "ɛ")]


def test_tiers_that_the_user_adds_or_changes_stay(corpus, tmp_path):
    grid(corpus.root / "a.TextGrid", phones=[(0, 1, "")], notes=[(0, 1, "loud")])
    run(corpus := read_corpus(corpus.root), out := tmp_path / "out", GUESS)
    mine = {"voice": [(0, 1, "creaky")], "notes": [(0, 1, "soft")]}
    (window := Praat(out / "a.TextGrid")).update(mine)
    window.save()
    for _ in range(2):
        with pytest.warns(SpeechmaniWarning, match="'notes' differs from the corpus's"):
            assert learned(corpus, out) == []
    assert mine.items() <= tiers_of(out / "a.TextGrid").items()


def edit(corpus, out, at, label):
    """Relabel one phone, as the editor does."""
    results, take = Results(out, corpus.recordings), corpus.recordings[0]
    phones = list((draft := results.read(take)).annotation.phones)
    phones[at] = Segment(phones[at].start, phones[at].end, label, source="checked")
    return results.save(
        take, replace(draft.annotation, phones=tuple(phones)), opened=draft.annotation
    )


@pytest.mark.parametrize("decimals", [5, 17])
def test_a_save_from_an_old_window_changes_only_what_was_changed_in_it(corpus, out, decimals):
    edit(corpus, out, 0, "b")
    window = Praat(out / "a.TextGrid")
    for at, label in ((0, "p"), (1, "o"), (2, "ŋ")):
        edit(corpus, out, at, label)
    window["notes"], window.end = [(0, 1, "creaky")], round(window.end, decimals)
    window.save()
    assert [label for *_, label in learned(corpus, out)] == ["p", "o", "ŋ"]
    assert tiers_of(out / "a.TextGrid")["notes"] == [(0, 1, "creaky")]


def test_an_old_guess_typed_again_is_told_from_an_old_copy(corpus, tmp_path):
    run(corpus, out := tmp_path / "out", [Segment(0, 1, "a", 0.5)])
    old = Praat(out / "a.TextGrid")
    run(corpus, out, guess := [Segment(0, 1, "e", 0.5)])
    old.save()
    assert learned(corpus, out, guess) == []
    retype(out / "a.TextGrid", '"e"', '"a"')
    assert learned(corpus, out, guess) == [(0, 1, "a")]


def test_praat_itself_keeps_the_version_of_a_file(corpus, tmp_path):
    praat = pytest.importorskip("parselmouth").praat
    run(corpus, out := tmp_path / "out", [Segment(0, 1, "a", 0.5)])
    run(corpus, out, guess := [Segment(0, 1, "e", 0.5)])
    [window] = praat.run(f'Read from file: "{out / "a.TextGrid"}"')
    praat.call(window, "Set interval text", 1, 1, "a")
    praat.call(window, "Insert interval tier", 2, "notes")
    window.save(str(out / "a.TextGrid"))
    assert learned(corpus, out, guess) == [(0, 1, "a")]
    assert list(tiers_of(out / "a.TextGrid")) == ["notes", "predicted", "checked"]


@pytest.mark.parametrize("first", ["editor", "table"])
def test_two_labels_for_one_interval_are_both_kept(corpus, out, first):
    window = Praat(out / "a.TextGrid")
    if first == "editor":
        edit(corpus, out, 1, "u")
    else:
        retype(out / "segments.csv", "0.5,ə", "0.5,u")
        learned(corpus, out)
    window["predicted"][1] = (0.25, 0.5, "o")
    window.save()
    for _ in range(2):
        with pytest.warns(SpeechmaniWarning, match="1 correction met another"):
            assert learned(corpus, out) == [(0.25, 0.5, "u")]
    window = Praat(out / "a.TextGrid")
    assert (0.25, 0.5, "o") in window.pop("predicted (conflict)")
    window.save()
    learned(corpus, out)
    assert "predicted (conflict)" not in tiers_of(out / "a.TextGrid")


def test_new_times_from_praat_go_with_a_new_label_from_the_table(corpus, out):
    retype(out / "segments.csv", "0.5,ə", "0.5,u")
    window = Praat(out / "a.TextGrid")
    window["predicted"][:2] = [(0, 0.3, "m"), (0.3, 0.5, "ə")]
    window.save()
    assert learned(corpus, out) == [(0, 0.3, "m"), (0.3, 0.5, "u")]


def test_a_renamed_tier_keeps_its_name_and_its_corrections(corpus, out):
    window = Praat(out / "a.TextGrid")
    window["predicted"][1] = (0.25, 0.5, "o")
    window.rename("predicted", "segments")
    window.save()
    assert learned(corpus, out) == learned(corpus, out) == [(0.25, 0.5, "o")]
    assert list(tiers_of(out / "a.TextGrid")) == ["segments", "checked"]


@pytest.mark.parametrize("tier", ["phones", "words"])
def test_an_edge_that_a_word_and_a_phone_share_moves_on_both(corpus, aligned, tier):
    window = Praat(aligned / "a.TextGrid")
    (start, _, left), (_, end, right) = window[tier][-2:]
    window[tier][-2:] = [(start, 0.9, left), (0.9, end, right)]
    window.save()
    Results(aligned, corpus.recordings).write([], [])
    for _ in range(2):
        tiers = tiers_of(aligned / "a.TextGrid")
        assert tiers["words"] == [(0, 0.9, "mə"), (0.9, 1, "n")]
        assert tiers["phones"] == [(0, 0.25, "m"), (0.25, 0.9, "ə"), (0.9, 1, "n")]
        assert words_in_table(aligned) == [("m", "mə"), ("ə", "mə"), ("n", "n")]
        assert bool(checked_rows(aligned)) == (tier == "phones")
        stored = Results(aligned, corpus.recordings).read(corpus.recordings[0]).annotation
        run(corpus, aligned, stored.phones, stored.words)


def test_a_word_that_fits_badly_is_not_learned_from_and_stays_in_the_folder(corpus, tmp_path):
    run(corpus, out := tmp_path / "out", ALIGNED, [replace(WORDS[0], confidence=0.1), WORDS[1]])
    results = Results(out, corpus.recordings)
    corrected = results.corrected(corpus).recordings
    assert plain(corrected[0].segments) == [(0.5, 1, "n")]
    assert plain(results.write(corrected, ["turns"])["a.wav"].phones) == plain(ALIGNED)


def test_a_correction_leaves_no_sliver_of_pause(corpus, aligned):
    retype(aligned / "a.TextGrid", '"ə"', '"o"')
    shifted = [replace(ALIGNED[0], end=0.248), replace(ALIGNED[1], start=0.248, end=0.503)]
    run(corpus, aligned, [*shifted, replace(ALIGNED[2], start=0.503)], WORDS)
    assert tiers_of(aligned / "a.TextGrid")["phones"] == [
        (0, 0.25, "m"),
        (0.25, 0.5, "o"),
        (0.5, 1, "n"),
    ]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({0: "mo"}, [(0, 0.5, "mo"), (0.5, 1, "n")]),
        ({0: "mo", 1: "mo"}, [(0, 0.5, "mo"), (0.5, 1, "n")]),
        ({1: "n"}, [(0, 0.25, "mə"), (0.25, 1, "n")]),
        ({0: "m", 1: "ə"}, [(0, 0.25, "m"), (0.25, 0.5, "ə"), (0.5, 1, "n")]),
    ],
)
def test_the_word_column_is_corrected_like_the_tier(corpus, aligned, typed, words):
    rows = open_table(aligned)
    for at, word in typed.items():
        rows[at]["word"] = word
    save_table(aligned, rows)
    for _ in range(2):
        run(corpus, aligned, ALIGNED, WORDS)
        assert tiers_of(aligned / "a.TextGrid")["words"] == words


def test_a_word_of_the_corpus_is_corrected_on_its_own_tier(corpus, tmp_path):
    grid(corpus.root / "a.TextGrid", phones=[(0, 1, "")], word=[(0, 1, "man")])
    run(corpus := read_corpus(corpus.root), out := tmp_path / "out", GUESS)
    retype(out / "a.TextGrid", '"man"', '"men"')
    for _ in range(2):
        run(corpus, out, GUESS)
        assert list(tiers_of(out / "a.TextGrid")) == ["phones", "word", "predicted"]
        assert words_in_table(out) == [("m", "men"), ("ə", "men"), ("n", "men")]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda out: text(out / "a.TextGrid", "half saved"), "cannot be read"),
        (lambda out: save_table(out, open_table(out)[1:]), "1 row had been deleted"),
        (lambda out: save_table(out, [r | {"note": "x"} for r in open_table(out)]), "'note'"),
        (lambda out: retype(out / "segments.csv", ",corpus,", ",Ana,"), "speaker"),
        (lambda out: text(out / "segments.csv", "my,own\n"), "did not write"),
    ],
)
def test_what_cannot_be_kept_stops_the_run_unless_overwritten(corpus, out, change, message):
    edit(corpus, out, 0, "b")
    change(out)
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    with pytest.raises(SpeechmaniError, match=f"{message}.*--overwrite"):
        learned(corpus, out)
    assert before == {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    assert learned(corpus, out, overwrite=True) == learned(corpus, out) == [(0, 0.25, "b")]


def test_another_corpus_neither_erases_corrections_nor_learns_from_them(corpus, out, tmp_path):
    edit(corpus, out, 1, "o")
    with pytest.raises(SpeechmaniError, match="corrections of another recording"):
        learned(read_corpus(speech(tmp_path / "namesake" / "a.wav", 7).parent), out)
    with pytest.warns(SpeechmaniWarning, match="no recording in this corpus has the sound of a"):
        assert learned(read_corpus(speech(tmp_path / "stranger" / "c.wav", 8).parent), out) == []
    assert learned(corpus, out) == [(0.25, 0.5, "o")]


@pytest.mark.parametrize("along", [None, shutil.move, shutil.copyfile])
def test_corrections_follow_audio_that_is_moved_and_resampled(corpus, out, along):
    retype(out / "a.TextGrid", '"ə"', '"o"')
    retype(out / "segments.csv", ",n,0.7", ",ŋ,0.7")
    samples, rate = soundfile.read(old := corpus.root / "a.wav")
    sound(corpus.root / "ana" / "first.flac", soxr.resample(samples, rate, 8000) / 2, rate=8000)
    old.unlink()
    if along:
        (out / "ana").mkdir()
        along(out / "a.TextGrid", out / "ana" / "first.TextGrid")
    for _ in range(2):
        assert learned(read_corpus(corpus.root), out) == [(0.25, 0.5, "o"), (0.5, 1, "ŋ")]
    assert not (out / "a.TextGrid").exists()


@pytest.mark.parametrize("change", ["trimmed", "replaced", "replaced after four seconds"])
def test_times_are_not_read_for_another_sound(tmp_path, change):
    samples, _ = soundfile.read(take := speech(tmp_path / "corpus" / "a.wav", 0, seconds=8))
    run(read_corpus(take.parent), tmp_path / "out", GUESS)
    kept = {"trimmed": samples[800:], "replaced": samples[::-1]}
    sound(take, kept.get(change, [*samples[:64000], *samples[:64000]]))
    [recording] = read_corpus(take.parent).recordings
    with pytest.raises(SpeechmaniError, match=r"a\.wav has been replaced or trimmed"):
        Results(tmp_path / "out", [recording]).read(recording)


def test_a_deleted_textgrid_comes_back_and_an_emptied_folder_starts_afresh(corpus, out):
    edit(corpus, out, 1, "o")
    (out / "a.TextGrid").unlink()
    assert learned(corpus, out) == [(0.25, 0.5, "o")]
    for name in ("a.TextGrid", "segments.csv"):
        (out / name).unlink()
    assert learned(corpus, out) == []


def test_a_table_that_a_spreadsheet_holds_open(corpus, out, monkeypatch):
    def refuse(path, mode="r", *arguments, _open=Path.open, **options):
        if path == out / "segments.csv" and mode != "rb":
            raise PermissionError(13, "Permission denied")
        return _open(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(SpeechmaniError, match=r"segments\.csv: .* open in a spreadsheet"):
        Results(out, corpus.recordings).corrected(corpus)


def test_a_save_does_not_undo_what_praat_saved_meanwhile(corpus, out):
    results, take = Results(out, corpus.recordings), corpus.recordings[0]
    saved = edit(corpus, out, 0, "b")
    assert saved == results.read(take)
    retype(out / "a.TextGrid", '"ə"', '"o"')
    with pytest.raises(ChangedError):
        results.save(take, saved.annotation, opened=saved.annotation)
    results.write([], [])
    assert checked_rows(out) == [(0, 0.25, "b"), (0.25, 0.5, "o")]


def test_a_folder_that_lost_its_hidden_record_keeps_its_corrections(corpus, aligned):
    retype(aligned / "a.TextGrid", '"ə"', '"o"')
    run(corpus, aligned, ALIGNED, WORDS)
    retype(aligned / "a.TextGrid", '"m"', '"b"')
    shutil.rmtree(aligned / ".speechmani")
    with pytest.warns(SpeechmaniWarning, match="no record"):
        run(corpus, aligned, ALIGNED, WORDS)
    assert checked_rows(aligned) == [(0, 0.25, "b"), (0.25, 0.5, "o")]
    assert list(tiers_of(aligned / "a.TextGrid")) == ["words", "phones", "checked"]


@pytest.mark.parametrize("where", ["folder", "file"])
def test_only_our_own_unchanged_bytes_are_replaced(tmp_path, where):
    path = tmp_path / "a.txt"

    def write(content, **options):
        if where == "file":
            with output_file(path, **options) as scratch:
                scratch.write_text(content)
        else:
            with output_folder(tmp_path, **options) as stage:
                (stage / path.name).write_text(content)

    path.write_text("mine")
    with pytest.raises(SpeechmaniError, match="did not write"):
        write("first")
    write("first", overwrite=True)
    write("second")
    path.write_text("edited")
    with pytest.raises(SpeechmaniError, match="has changed since"):
        write("third")
    assert path.read_text() == "edited"
