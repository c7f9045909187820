import numpy as np
import pytest
from common.area_functions import hillenbrand_formants
from scipy import signal

from speechmani import SpeechmaniError
from speechmani.tract import Tract, formants, phone_tract, speak, synthesize
from speechmani.tract._phones import FORMANT_TARGETS_HZ, VOICES


def middle(utterance, index):
    segment, rate = utterance.segments[index], utterance.sample_rate
    return utterance.samples[
        round((segment.start + 0.02) * rate) : round((segment.end - 0.02) * rate)
    ]


def centre_hz(samples, rate=16_000):
    hz, power = signal.welch(samples, rate)
    return np.average(hz, weights=power)


def test_the_vowel_targets_are_hillenbrands_means(data):
    for (voice, symbol), tokens in hillenbrand_formants(data("hillenbrand")).items():
        means = np.nanmean(tokens, axis=0)
        np.testing.assert_allclose(FORMANT_TARGETS_HZ[symbol][voice], means, atol=0.51)


def test_the_vowel_targets_are_weeninks_means():
    call = pytest.importorskip("parselmouth.praat").call
    table = call("Create formant table (Weenink 1985)")
    for symbol, spelling in {"a": "aa", "y": "uu", "ø": "eu"}.items():
        vowel = call(table, "Extract rows where column (text)", "Vowel", "is equal to", spelling)
        for voice, targets in FORMANT_TARGETS_HZ[symbol].items():
            means = [
                call(
                    call(
                        vowel, "Extract rows where column (text)", "Type", "is equal to", voice[0]
                    ),
                    "Get mean",
                    f"F{n}",
                )
                for n in (1, 2, 3)
            ]
            np.testing.assert_allclose(targets, means, atol=0.51)


@pytest.mark.parametrize("voice", VOICES)
def test_every_vowel_has_its_target_formants(voice):
    for symbol, targets in FORMANT_TARGETS_HZ.items():
        found = formants(phone_tract(symbol, voice=voice), count=3).frequency_hz
        np.testing.assert_allclose(found, targets[voice], rtol=0.005)


def test_consonants_have_their_constrictions():
    for nasal in map(phone_tract, "mn"):
        assert nasal.area_cm2.min() == 0 < nasal.nose.area_cm2[0]
    places = [phone_tract(symbol).area_cm2.round(6).argmin() for symbol in "Ssf"]
    assert places == sorted(set(places))


@pytest.mark.parametrize("own", [False, True])
def test_a_spoken_vowel_is_the_steady_sound_of_its_shape(own):
    shape = Tract(length_cm=[9.1, 5, 2.3], area_cm2=[1, 7, 3]) if own else phone_tract("u")
    spoken = speak("u", f0_hz=100, duration_s=0.5, shapes={"u": shape} if own else None).samples
    steady = synthesize(shape, f0_hz=100)
    assert np.corrcoef(spoken[2000:6000], steady[2000:6000])[0, 1] > 0.995


def test_a_diphthong_glides_smoothly_between_its_vowels():
    parselmouth = pytest.importorskip("parselmouth")
    sound = parselmouth.Sound(speak("ɑi", duration_s=0.5, f0_hz=100).samples, 16_000)
    track = sound.to_formant_burg(maximum_formant=5000)
    f2 = np.array([track.get_value_at_time(2, t) for t in np.linspace(0.06, 0.46, 21)])
    assert f2[[0, -1]] == pytest.approx([1309, 2323], rel=0.05)
    assert -40 < np.diff(f2).min() < np.diff(f2).max() < 150


@pytest.mark.parametrize("voice", VOICES)
def test_each_kind_of_phone_has_its_loudness_and_spectrum(voice):
    utterance = speak("a s a ʃ a f a m a sil", voice=voice)
    a, s, esh, f, m, pause = (middle(utterance, index) for index in (0, 1, 3, 5, 7, 9))
    assert centre_hz(m) < centre_hz(a) < 2500 < centre_hz(esh) < centre_hz(s)
    assert pause.std() < f.std() < s.std() < a.std()
    assert m.std() < 0.5 * a.std()


def test_the_sound_changes_at_the_written_boundaries():
    utterance = speak("sil s sil", duration_s=[0.1234, 0.2, 0.1])
    level = np.convolve(utterance.samples**2, np.ones(32), "same")
    loud = np.flatnonzero(level > np.median(level[2400:4800]) / 4) / 16_000
    assert loud[[0, -1]] == pytest.approx([0.1234, 0.3234], abs=0.008)
    assert utterance.segments[-1].end * 16_000 == pytest.approx(len(utterance.samples))


def test_frication_keeps_its_level_at_another_sample_rate():
    def contrast_db(rate):
        utterance = speak("a ʃ", duration_s=0.4, sample_rate=rate)
        (hz, vowel), (_, noise) = (signal.welch(middle(utterance, n), rate) for n in (0, 1))
        return 10 * np.log10(noise[hz < 6000].sum() / vowel.sum())

    assert contrast_db(44_100) == pytest.approx(contrast_db(16_000), abs=2)


def test_x_sampa_is_ipa():
    utterance = speak(["S3`n", "aI", "@"], duration_s=0.05)
    assert [segment.label for segment in utterance.segments] == ["ʃ", "ɝ", "n", "aɪ", "ə"]


@pytest.mark.parametrize(
    ("phones", "options", "message"),
    [
        ("qa", {}, "no phone 'q'. Choose from i ɪ"),
        (" ", {}, "no phones to say"),
        ("ma", {"duration_s": [1, 1, 1]}, "3 durations for the 2 phones m a"),
        ("a", {"duration_s": 0.001}, "0.02 or more"),
        ("a", {"duration_s": 250}, "to 120"),
        ("a", {"voice": "robot"}, "Choose man, woman, child"),
        ("a", {"length_cm": 0}, "length_cm must be from 5 to 50"),
        ("a", {"f0_hz": 9000}, "Nyquist"),
    ],
)
def test_bad_arguments_are_refused(phones, options, message):
    with pytest.raises(SpeechmaniError, match=message):
        speak(phones, **options)
