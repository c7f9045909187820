import shutil

import numpy as np
import pytest
from buzzes import utterance, write_corpus

from speechmani import SpeechmaniError
from speechmani.features import Whisper, extract_frames, whisper_spectra


@pytest.mark.slow
def test_the_network_agrees_with_transformers(whisper):
    torch = pytest.importorskip("torch", reason="needs the neural extra")
    transformers = pytest.importorskip("transformers", reason="needs the neural extra")
    samples = np.resize(utterance(0)[0], 30 * 16000).astype(np.float32)
    spectra = transformers.WhisperFeatureExtractor()(
        samples, sampling_rate=16000, return_tensors="pt"
    )
    encoder = (
        transformers.WhisperModel.from_pretrained(whisper.weights.parent).float().encoder.eval()
    )
    with torch.inference_mode():
        layers = encoder(spectra.input_features, output_hidden_states=True).hidden_states[2:5]
        expected = torch.nn.functional.layer_norm(torch.cat(layers), [512]).mean(0).numpy()
    found = whisper.network()(whisper_spectra(samples, 8000.0))
    cosines = (
        np.vecdot(found, expected)
        / np.linalg.norm(found, axis=1)
        / np.linalg.norm(expected, axis=1)
    )
    # Ours rounds to 8 bits.
    assert cosines.mean() > 0.998
    assert cosines.min() > 0.97


@pytest.mark.usefixtures("whisper")
def test_frames_do_not_depend_on_the_gain_and_are_finite_for_any_length(tmp_path):
    samples = np.tile(utterance(0)[0], 4)
    sounds = {
        "a/1.wav": samples,
        "b/1.wav": samples / 30,
        "c/1.wav": samples[6000:6450],
        "d/1.wav": np.zeros(4000),
    }
    recordings = write_corpus(tmp_path, sounds)
    frames = extract_frames(recordings, Whisper())
    loud, soft = (frames.matrix[frames.span(each)] for each in recordings[:2])
    assert np.vecdot(loud, soft).min() > 0.98
    assert np.isfinite(frames.matrix[:]).all()


def test_a_folder_with_other_weights_is_refused(whisper, tmp_path):
    recordings = write_corpus(tmp_path / "c", {"1.wav": utterance(0)[0]})
    shutil.copyfile(whisper.weights.with_name("config.json"), tmp_path / "model.safetensors")
    with pytest.raises(SpeechmaniError, match="not the weights of whisper-base"):
        extract_frames(recordings, Whisper(encoder=str(tmp_path)))
