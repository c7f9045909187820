"""A stored model for `transcribe`. It is never written again.

It learned the tests' toy language, with a network narrower than the usual one.
"""

from pathlib import Path

import pytest

from speechmani import jobs

STORED = Path(__file__).with_name("text-format-3")


@pytest.mark.usefixtures("whisper")
def test_a_stored_text_model_drafts_as_it_did(tmp_path):
    result = jobs.transcribe(STORED / "recordings", tmp_path / "out", model=STORED / "text.model")
    [utterance] = result.utterances["ann/take.wav"]
    assert (utterance.label, utterance.confidence) == (
        "mushá sámi shúma ási",
        pytest.approx(0.97, abs=0.03),
    )
    assert result.evaluation.text_words == 40
