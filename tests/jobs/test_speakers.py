"""`speakers`, and what the other jobs do when nothing says who speaks."""

import shutil
from dataclasses import replace

import pytest
from made_conversations import RATE, talk
from results_files import Praat

from speechmani import jobs
from speechmani.base import SpeechmaniError, SpeechmaniWarning
from speechmani.corpus import Tier, read_table, write_annotation, write_audio


@pytest.fixture(scope="module")
def two(data):
    return talk(data("timit-sample"), ["Ann", "Carl"], range(2, 6))


@pytest.fixture
def corpus(two, tmp_path):
    write_audio(tmp_path / "corpus" / "talk.wav", two.samples.sum(axis=1), RATE)
    return tmp_path / "corpus"


def with_phones(corpus, two):
    phones = tuple(replace(phone, speaker="") for phone in two.phones)
    write_annotation(
        corpus / "talk.TextGrid", [Tier("phones", phones)], duration_s=len(two.samples) / RATE
    )
    return corpus


def share_right(two, columns, names):
    middles = ((a + b) / 2 for a, b in zip(columns["start"], columns["end"], strict=True))
    pairs = list(zip(map(two.speaker_at, middles), columns["speaker"], strict=True))
    return sum(names[truth] == found for truth, found in pairs) / len(pairs)


def test_a_renamed_voice_keeps_its_name_and_later_jobs_keep_to_it(corpus, two, tmp_path):
    result = jobs.speakers(with_phones(corpus, two), out := tmp_path / "out")
    assert list(result.spoken_s) == ["voice1", "voice2"]
    assert (
        (out / "turns.csv")
        .read_text("utf-8")
        .startswith("file,speaker,start,end,source,confidence\n")
    )
    assert len(read_table(out / "turns.csv", ["file"])) == len(result.turns["talk.wav"])
    assert "Time line" in result.report.read_text("utf-8")
    praat = Praat(out / "talk.TextGrid")
    praat.rename("voice2", "Carl")
    praat.save()
    assert list(jobs.speakers(corpus, out).spoken_s) == ["voice1", "Carl"]
    columns = jobs.measure(corpus, tmp_path / "measured", labels=out, speaker="carl").columns
    assert set(columns["speaker"]) == {"Carl"}
    assert share_right(two, columns, {"Ann": "", "Carl": "Carl"}) > 0.97


def test_measure_normalises_each_voice_on_its_own(corpus, two, tmp_path):
    result = jobs.measure(with_phones(corpus, two), tmp_path / "out")
    assert "2 voices were told apart" in result.voices
    assert share_right(two, result.columns, {"Ann": "voice1", "Carl": "voice2"}) > 0.97
    as_one = jobs.measure(corpus, tmp_path / "one", speaker_count=1)
    assert (set(as_one.columns["speaker"]), as_one.voices) == ({"corpus"}, "")
    assert len(as_one.columns["speaker"]) == len(result.columns["speaker"])


def test_a_folder_that_names_the_speaker_is_believed(corpus, two, tmp_path):
    shutil.copytree(with_phones(corpus, two), tmp_path / "named" / "ana")
    result = jobs.measure(tmp_path / "named", tmp_path / "out", segmenter=tmp_path / "named")
    assert (set(result.columns["speaker"]), result.voices) == ({"ana"}, "")
    with pytest.raises(SpeechmaniError, match=r"--speaker bo: .* The speakers are ana"):
        jobs.measure(tmp_path / "named", tmp_path / "out", speaker="bo")


def test_without_the_segmenter_the_message_says_how_to_go_on(corpus, two, tmp_path):
    with pytest.raises(SpeechmaniError, match=r"has no onnx/model\.onnx.*--speaker-count 1"):
        jobs.measure(with_phones(corpus, two), tmp_path / "out", segmenter=corpus)


def test_label_keeps_to_the_speaker_that_is_asked_for(corpus, two, tmp_path, few_landmarks):
    inventory = ["i", "a", "u", "s", "t", "n"]
    result = jobs.label(corpus, tmp_path / "out", inventory=inventory, speaker="voice2")
    phones = [phone for phone in result.segments["talk.wav"] if phone.label]
    talking = [two.speaker_at((phone.start + phone.end) / 2) for phone in phones]
    assert {phone.speaker for phone in phones} == {"voice2"}
    assert talking.count("Carl") > 20 * talking.count("Ann")
    assert (tmp_path / "out" / "turns.csv").is_file()


def test_single_words_of_many_people_are_not_normalised(data, tmp_path):
    (flat := tmp_path / "flat").mkdir()
    words = sorted(data("hillenbrand").rglob("[mwbg]0[1-4][aiu][ehw].wav"))
    for path in words:
        shutil.copy(path, flat)
    rows = "".join(f"{path.name},{path.stem[3:]}\n" for path in words)
    (table := tmp_path / "labels.csv").write_text(f"file,label\n{rows}", "utf-8")
    with pytest.warns(SpeechmaniWarning, match="Several voices.*--speaker-pattern"):
        columns = jobs.measure(flat, tmp_path / "out", labels=table).columns
    assert any(columns["f1_hz"])
    assert set(columns["f1_lobanov"]) == set(columns["f1_nearey"]) == {None}
    with pytest.raises(SpeechmaniError, match="too little speech"):
        jobs.speakers(flat, tmp_path / "turns")


@pytest.mark.parametrize(
    "names", [{"Ann": "Ann", "Carl": "Carl"}, {"Ann": "voice1", "Carl": "voice2"}]
)
def test_an_untimed_transcript_is_aligned_with_its_speakers(corpus, two, tmp_path, names):
    is_named = names["Ann"] == "Ann"
    lines = (f"{turn.speaker}: " * is_named + " ".join(said(two, turn)) for turn in two.turns)
    (corpus / "talk.txt").write_text("\n".join(lines), "utf-8")
    for _ in range(2):  # The second run starts from the turns of the first.
        tiers = jobs.align(corpus, tmp_path / "out", spelling="phones").tiers["talk.wav"]
        assert set(tiers) == {
            f"{n} - {level}" for n in names.values() for level in ("words", "phones")
        }
        for who, name in names.items():
            middles = [(phone.start + phone.end) / 2 for phone in tiers[f"{name} - phones"]]
            truth = [p for turn in two.turns if turn.speaker == who for p in said(two, turn)]
            assert len(middles) == pytest.approx(len(truth), abs=0 if is_named else 5)
            assert sum(two.speaker_at(time) == who for time in middles) > 0.95 * len(middles)
    assert {row["speaker"] for row in read_table(tmp_path / "out/turns.csv", ["speaker"])} == set(
        names.values()
    )


def said(two, turn):
    inside = (phone.label for phone in two.phones if turn.start <= phone.start + 1e-4 < turn.end)
    return [
        label for label in inside if not label.endswith("cl") and label not in ("pau", "epi", "q")
    ]
