"""Each turn's frames are those of its own speaker, time and channel."""

from dataclasses import replace

import numpy as np
import pytest
from buzzes import utterance, write_corpus

from speechmani.corpus import Annotation, excerpts
from speechmani.corpus._annotation import Turn
from speechmani.features import Mfcc, Npy, extract_frames


@pytest.fixture
def talk(tmp_path):
    """Two speakers on a channel each, and the same two stretches as files of their own."""
    ann, carl = (np.tile(utterance(seed)[0], 3)[:64000] for seed in (0, 1))
    turns = (
        Turn(0, 3, "Ann", speaker="Ann", channel=1),
        Turn(1, 4, "Carl", speaker="Carl", channel=2),
    )
    [whole] = write_corpus(tmp_path / "talk", {"talk.wav": np.c_[ann, carl / 10]})
    apart = write_corpus(
        tmp_path / "apart", {"Ann/1.wav": ann[:48000], "Carl/1.wav": carl[16000:] / 10}
    )
    return list(excerpts(whole.with_annotation(Annotation(turns)))), apart


def test_a_turn_has_the_frames_of_its_sound_alone(talk):
    together, apart = (extract_frames(each, Mfcc()) for each in talk)
    assert set(together.speakers) == {"Ann", "Carl"}
    np.testing.assert_allclose(together.matrix[:], apart.matrix[:], atol=1e-4)


def test_turns_of_one_length_and_channel_do_not_share_cached_frames(talk):
    first, _ = talk[0]
    later = replace(first, name="later", offset_s=0.5)
    frames = extract_frames([first, later], Mfcc())
    np.testing.assert_allclose(frames.bands(later)[5:200], frames.bands(first)[55:250], atol=0.1)


def test_a_turn_takes_its_own_rows_of_the_users_frames(talk, tmp_path):
    np.save(tmp_path / "talk.npy", np.arange(400.0)[:, None])
    frames = extract_frames(talk[0], Npy(npy_dir=str(tmp_path), frame_step_s=0.01))
    assert frames.sources[1].embedding[0:300].ravel().tolist() == list(range(100, 400))
