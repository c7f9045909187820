"""Other texts that an utterance could be, for someone who corrects its draft."""

import numpy as np

from speechmani.phones.transcribe._ctc import BLANK
from speechmani.phones.transcribe._decoder import Decoder
from speechmani.phones.transcribe._orthography import Orthography

_DRAWS, _MOST_ROWS = 30, 10_000
"""A long utterance gets fewer draws, so that the user waits no longer for it."""
_NOISE, _NOISE_ROWS = 2.5, 4
"""Its standard deviation in nats. It lasts as long as a phone, or it would average out."""


def readings(decoder: Decoder, orthography: Orthography, scores: np.ndarray) -> list[str]:
    """The best texts under noisy `scores`, which differ wherever the model is in doubt."""
    random, (rows, columns) = np.random.default_rng(0), scores.shape
    found = []
    for _ in range(min(_DRAWS, 1 + _MOST_ROWS // rows)):
        noise = random.normal(0, _NOISE, (1 + rows // _NOISE_ROWS, columns))
        noise[:, BLANK] = 0
        path = decoder(scores + noise.repeat(_NOISE_ROWS, axis=0)[:rows])
        found.append(orthography.written(path.outputs))
    return list(dict.fromkeys(found))
