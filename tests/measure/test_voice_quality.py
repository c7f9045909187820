import numpy as np
import pandas
import parselmouth
import pytest

from speechmani import Recording, Segment, tract
from speechmani.measure import measure_tokens, measurement_table, tokens_of


def measured(sounds):
    segments = [Segment(0.3 * n, 0.3 * (n + 1), "a") for n in range(len(sounds))]
    recording = Recording.from_samples(np.concatenate(sounds), 16000, segments=segments)
    found = measure_tokens([recording], list(tokens_of(recording)), points=[30])
    return pandas.DataFrame(measurement_table(found)).fillna(np.nan)


def vowel(symbol, f0_hz=(118, 108), **quality):
    source = tract.Source(**quality)
    return tract.synthesize(tract.phone_tract(symbol), f0_hz=f0_hz, duration_s=0.3, source=source)


@pytest.mark.parametrize("rd", [0.6, 1.2, 2.2])
def test_the_corrected_tilt_is_the_sources_whatever_the_vowel(rd):
    table = measured([vowel(symbol, rd=rd) for symbol in "iɛɑɔu"])
    h1_db, h2_db = 20 * np.log10(np.abs(tract.Source(rd=rd).coefficients(2)))
    errors = (table[["h1_h2_db", "h1_h2_db_30"]] - (h1_db - h2_db)).abs()
    assert (errors.median() < 1.5).all()
    assert (errors < 2.5).all(axis=None)
    assert table.h1_h2_raw_db[0] < table.h1_h2_db[0] - 3  # F1 of [i] raises H2


def test_breath_lowers_the_cepstral_peak_and_harmonicity_is_praats():
    sounds = [vowel("ɛ", aspiration=level) for level in (0.02, 0.1, 0.4)]
    table = measured(sounds)
    assert (np.diff(table.cpp_db) < -1).all()
    praat = [parselmouth.Sound(each, 16000).to_harmonicity_cc().get_value(0.15) for each in sounds]
    assert table.hnr_db.tolist() == pytest.approx(praat, abs=2)


def test_creak_is_slow_or_irregular_pulses_and_not_a_low_voice():
    rough = vowel("ɛ", 60, rd=0.5, jitter=0.15, shimmer=0.3)
    table = measured([vowel("ɛ", 80, rd=0.5, jitter=0.01), vowel("ɛ"), rough, vowel("ɑ", 42)])
    assert table.creak[:2].max() < 0.15 < 0.7 < table.creak[2:].min()


def test_period_doubling_is_creak():
    modal = vowel("ɛ", 200)
    doubled = modal * (1 + 0.7 * np.sign(np.sin(2 * np.pi * 100 * np.arange(len(modal)) / 16000)))
    assert measured([modal, doubled, modal]).creak.round().tolist() == [0, 1, 0]


def test_semitones_are_from_the_speakers_median():
    table = measured([vowel("ɛ", f0_hz) for f0_hz in (130, 195, 130)])
    assert table.f0_semitones.tolist() == pytest.approx([0, 7.02, 0], abs=0.05)
