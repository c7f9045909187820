import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from speechmani.tract import CONSONANTS, VOICES, VOWELS, formants, phone_tract, speak
from speechmani.tract._pressure import jets

RATE = 16_000


def part(said, start, end):
    return said.samples[round(start * RATE) : round(end * RATE)]


def test_pressure_settles_where_the_two_flows_are_equal():
    time = np.arange(3200) / RATE
    glottis, mouth = np.full(3200, 0.05), np.where(time < 0.1, 0, 0.03)
    air = jets(time, glottis, mouth)
    assert air.pressure[1590] == pytest.approx(1, abs=0.01)
    assert air.pressure[-1] == pytest.approx(0.05**2 / (0.05**2 + 0.03**2), abs=0.03)
    assert not air.burst[:1590].any()


def test_only_a_voiced_stop_hums_while_it_is_closed():
    voiced, plain = (part(speak(f"a {stop} a"), 0.27, 0.33).std() for stop in "dt")
    assert voiced > 30 * plain


def test_each_place_has_its_burst():
    def centre_hz(stop):
        release = 0.37 - CONSONANTS[stop].vot_s
        hz, power = signal.periodogram(part(speak(f"ɑ {stop} ɑ"), release, release + 0.012), RATE)
        return np.average(hz, weights=power)

    assert centre_hz("tʰ") > 1000 + max(centre_hz("kʰ"), centre_hz("pʰ"))


def test_a_voiced_fricative_has_both_voice_and_noise():
    def bands(phone):
        hz, power = signal.welch(part(speak(f"a {phone} a"), 0.28, 0.34), RATE)
        return power[hz < 400].sum(), power[hz > 3500].sum()

    assert bands("z")[0] > 100 * bands("s")[0]
    assert bands("z")[1] > 10 * bands("l")[1]


def test_the_glides_lie_beyond_their_vowels():
    f2 = {phone: formants(phone_tract(phone)).frequency_hz[1] for phone in "wuij"}
    assert sorted(f2, key=f2.get) == list("wuij")


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from([*VOWELS[:3], *CONSONANTS, "sil"]), min_size=1, max_size=4),
    st.sampled_from(list(VOICES)),
    st.sampled_from([0.02, 0.07]),
)
def test_any_sound_starts_and_ends_smoothly_and_never_clips(phones, voice, duration_s):
    samples = speak(phones, voice=voice, duration_s=duration_s).samples
    assert np.abs(samples).max() <= 0.9001
    assert np.abs(samples[[0, 1, 2, -3, -2, -1]]).max() < 0.01


@pytest.mark.parametrize("stop", ["d", "t", "tʰ"])
def test_a_stop_after_a_pause_starts_without_a_click(stop):
    high = np.abs(np.diff(speak(f"sil {stop} a").samples, 2))
    assert high[: round(0.15 * RATE)].max() < high.max() / 100
