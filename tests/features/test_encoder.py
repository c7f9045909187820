import json
import sys
from dataclasses import replace

import numpy as np
import pytest
from buzzes import utterance, write_corpus

from speechmani import SpeechmaniError
from speechmani.features import Wav2Vec2, extract_frames
from speechmani.features._cache_entry import CacheEntry
from speechmani.features._embeddings import PackedEmbedding, pack
from speechmani.features.extractors import _wav2vec2

TINY = {
    "hidden_size": 16,
    "num_hidden_layers": 12,
    "num_attention_heads": 2,
    "intermediate_size": 16,
    "conv_dim": [8] * 7,
    "num_conv_pos_embeddings": 8,
    "num_conv_pos_embedding_groups": 2,
}


@pytest.fixture
def save_model(tmp_path):
    torch = pytest.importorskip("torch", reason="needs the neural extra")
    transformers = pytest.importorskip("transformers", reason="needs the neural extra")

    def save(name="Wav2Vec2Model", seed=0, **settings):
        torch.manual_seed(seed)
        kind = getattr(transformers, name)
        model = kind(kind.config_class(**TINY, **settings)).eval()
        model.save_pretrained(tmp_path / "model")
        return model, Wav2Vec2(encoder=str(tmp_path / "model"))

    return save


@pytest.mark.parametrize("name", ["Wav2Vec2ForCTC", "HubertModel", "WavLMModel"])
def test_each_family_gives_its_whole_models_layers(save_model, tmp_path, name):
    import torch

    model, front_end = save_model(name)
    samples = utterance(0)[0].astype(np.float32)
    [recording] = write_corpus(tmp_path / "c", {"1.wav": samples})
    frames = extract_frames([recording], front_end)
    assert len(frames.matrix) == len(frames.cepstral().matrix)
    assert len(_wav2vec2._load(front_end.find_encoder()).encoder.layers) == 5

    heard = torch.from_numpy(_wav2vec2._prepared(samples, 7400.0, 400))[None]
    with torch.inference_mode():
        expected = torch.cat(model(heard, output_hidden_states=True).hidden_states[3:6]).mean(0)
    # Frame j of these models is made from the 400 samples from 320·j on.
    centres_s = (320 * np.arange(len(expected)) + 200) / 16000
    times_s = (np.arange(len(frames.matrix)) + 0.5) / 100
    interpolated = np.array([np.interp(times_s, centres_s, column) for column in expected.T]).T
    stored = frames.sources[0].embedding[0 : len(times_s)]
    np.testing.assert_allclose(stored, interpolated, atol=0.02)


def test_chunks_join_without_a_seam(save_model, monkeypatch):
    import torch

    # With its attention silenced, a model hears less than the margin, so chunks change nothing.
    model, front_end = save_model(feat_extract_norm="layer", do_stable_layer_norm=True)
    for layer in model.encoder.layers:
        torch.nn.init.zeros_(layer.attention.out_proj.weight)
    model.save_pretrained(front_end.encoder)
    encoder = front_end.find_encoder()
    samples = np.random.default_rng(0).normal(size=53_333).astype(np.float32)
    monkeypatch.setattr(_wav2vec2, "_prepared", lambda samples, *_: samples)
    [whole] = encoder.encode([samples], 167, 7400.0)
    encoder = replace(front_end, chunk_s=0.5, margin_s=0.2).find_encoder()
    chunks = list(encoder.encode(np.array_split(samples, 5), 167, 7400.0))
    assert len(chunks) == 7
    np.testing.assert_allclose(np.vstack(chunks), whole, atol=1e-4)


def test_the_cache_knows_the_weights(save_model, recordings, monkeypatch):
    _, front_end = save_model()
    first = extract_frames(recordings, front_end)
    with monkeypatch.context() as patch:
        patch.delattr(_wav2vec2, "_load")
        assert extract_frames(recordings, first.front_end).extracted == 0
    save_model(seed=1)
    second = extract_frames(recordings, front_end)
    assert second.extracted == len(recordings)
    assert not np.allclose(second.matrix[:], first.matrix[:])
    with pytest.raises(SpeechmaniError, match="not the encoder that the model was trained with"):
        extract_frames(recordings, first.front_end)


def test_brief_and_silent_recordings_give_finite_frames(save_model, tmp_path):
    sounds = {"brief.wav": utterance(0)[0][6000:6500], "silent.wav": np.zeros(4000)}
    frames = extract_frames(write_corpus(tmp_path / "c", sounds), save_model()[1])
    assert frames.matrix.shape == (4 + 25, 16)
    assert np.isfinite(frames.matrix[:]).all()


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", json.dumps({"model_type": "whisper"}), "its type is whisper"),
        ("config.json", "{", "is not a wav2vec 2.0, HuBERT or WavLM model"),
        ("model.safetensors", "cut short", "weights could not be loaded"),
    ],
)
def test_a_bad_model_stops_the_run(save_model, recordings, tmp_path, file, content, message):
    _, front_end = save_model()
    (tmp_path / "model" / file).write_text(content)
    with pytest.raises(SpeechmaniError, match=message) as raised:
        extract_frames(recordings, front_end)
    assert "No recording" not in str(raised.value)


def test_a_mistyped_folder_is_explained(save_model, recordings, tmp_path):
    with pytest.raises(SpeechmaniError, match="typo: is not a folder"):
        extract_frames(recordings, Wav2Vec2(encoder=str(tmp_path / "typo")))


def test_without_the_extra_it_says_what_to_install(recordings, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(SpeechmaniError, match=r"install .*\[neural\]"):
        extract_frames(recordings, Wav2Vec2())


def test_packing_keeps_each_frame_to_half_a_step(tmp_path):
    values = np.random.default_rng(0).normal(size=(6, 30)) * np.c_[[0, 1e-6, 1, 1, 30, 1e6]]
    entry = CacheEntry(tmp_path, "key", (6, 34), "i1")
    entry.written([pack(values)])
    error = np.abs(PackedEmbedding(entry, 0.005, 0.01)[0:6] - values).max(axis=1)
    assert (error <= np.abs(values).max(axis=1) / 253).all()
