import numpy as np
import pytest

from speechmani import SpeechmaniError
from speechmani.features import Npy, extract_frames
from speechmani.features._projection import COMPONENTS


@pytest.fixture
def save(tmp_path, recordings):
    """Save ``make(times of the frames' centres)`` for each recording, and give the front end."""

    def save_all(make, step_s=0.02):
        for recording in recordings:
            path = (tmp_path / "npy" / recording.name).with_suffix(".npy")
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, make(np.arange(step_s / 2, recording.duration_s, step_s)))
        return Npy(npy_dir=str(tmp_path / "npy"), frame_step_s=step_s)

    return save_all


def noise(width):
    random = np.random.default_rng(0)
    return lambda times: random.normal(size=(len(times), width))


@pytest.mark.parametrize("step_s", [0.005, 0.01, 0.0125, 0.04])
def test_any_step_lands_on_our_grid(recordings, save, step_s):
    front_end = save(lambda t: np.c_[np.abs(t - 0.625), 1e-6 * t, 0 * t + 7], step_s)
    frames = extract_frames(recordings, front_end)
    assert len(frames.matrix) == len(frames.cepstral().matrix)
    valley, tiny, constant = frames.unstacked[frames.span(recordings[1])].T
    assert valley[52] == pytest.approx(valley[72], abs=1e-4)
    assert 0.5 < tiny.std() < 1.5
    assert not constant.any()


def test_wide_frames_are_projected_and_the_projection_is_kept(recordings, save):
    frames = extract_frames(recordings, save(noise(200)))
    assert frames.matrix.shape[1] == COMPONENTS
    np.testing.assert_allclose(np.linalg.norm(frames.matrix[:], axis=1), 1, atol=1e-3)
    speaker = [recording for recording in recordings if recording.speaker == "b"]
    alone = extract_frames(speaker, frames.front_end)
    assert alone.front_end == frames.front_end
    np.testing.assert_array_equal(alone.matrix[:], frames.subset(speaker).matrix[:])
    save(noise(60))
    with pytest.raises(SpeechmaniError, match="60 columns, but the model expects 200"):
        extract_frames(recordings, frames.front_end)


def test_a_model_of_narrow_frames_refuses_another_width(recordings, save):
    front_end = extract_frames(recordings, save(noise(3))).front_end
    save(noise(60))
    with pytest.raises(SpeechmaniError, match="60 columns, but the model expects 3"):
        extract_frames(recordings, front_end)


def test_changed_frames_are_noticed(recordings, save):
    rising = extract_frames(recordings, save(lambda t: t[:, None])).matrix[:]
    falling = extract_frames(recordings, save(lambda t: -t[:, None])).matrix[:]
    np.testing.assert_allclose(falling, -rising, atol=1e-5)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "one .npy file per recording"),
        (lambda path: path.write_text("1 2 3"), "not a NumPy matrix"),
        (lambda path: path.write_bytes(b""), "not a NumPy matrix"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "not a NumPy matrix"),
        (lambda path: np.save(path, np.array([{}], object)), "not a NumPy matrix"),
        (lambda path: np.save(path, np.load(path).T), "that rows are frames"),
        (lambda path: np.save(path, np.load(path)[::2]), "Check --frame-step"),
        (lambda path: np.save(path, np.load(path)[None]), "one row per frame"),
        (lambda path: np.save(path, np.load(path) * 1j), "real numbers"),
        (lambda path: np.save(path, np.load(path) * np.nan), "NaN"),
    ],
)
def test_a_bad_file_is_left_out_with_its_cause(recordings, save, tmp_path, spoil, message):
    front_end = save(noise(3))
    spoil(tmp_path / "npy" / "a" / "0.npy")
    [problem] = extract_frames(recordings, front_end).problems
    assert problem.file == "a/0.wav"
    assert "0.npy" in problem.message
    assert message in problem.message


def test_widths_must_agree(recordings, save, tmp_path):
    front_end = save(noise(3))
    path = tmp_path / "npy" / "a" / "0.npy"
    np.save(path, np.load(path)[:, :2])
    with pytest.raises(SpeechmaniError, match=r"a/0\.wav: .* 2 columns, but others have 3"):
        extract_frames(recordings, front_end)
