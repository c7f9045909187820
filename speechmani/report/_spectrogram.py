"""Wide-band spectrograms as grey pictures, in which formants show."""

import io

import numpy as np
from PIL import Image

from speechmani.report._sound import CLIP_RATE

WINDOW_S = 0.008
_RANGE_DB = 55.0
_LOWEST_FLOOR_DB = -120.0
_PRE_EMPHASIS = 0.97


def spectrogram_levels_db(samples: np.ndarray, columns: int, margin: int = 0) -> np.ndarray:
    """``(columns, frequencies)`` levels from 0 Hz to half of `CLIP_RATE`, the rate of `samples`.

    The columns divide the time evenly, but for `margin` samples at each end that only the windows
    see. With a margin, pictures of neighbouring stretches join without a seam.
    """
    width = round(WINDOW_S * CLIP_RATE)
    padded = np.pad(samples, (width // 2 + 1, width // 2))
    emphasised = padded[1:] - _PRE_EMPHASIS * padded[:-1]
    windows = np.lib.stride_tricks.sliding_window_view(emphasised, width)
    centres = margin + (np.arange(columns) + 0.5) * (len(samples) - 2 * margin) / columns
    spectra = np.fft.rfft(windows[centres.round().astype(int)] * np.hanning(width), 4 * width)
    return 20 * np.log10(np.abs(spectra) + 1e-9)


def spectrogram_image(levels_db: np.ndarray, black_db: float, quality: int = 70) -> bytes:
    """A JPEG file that is black where the level reaches `black_db`."""
    floor_db = max(black_db - _RANGE_DB, _LOWEST_FLOOR_DB)
    darkness = np.clip((levels_db - floor_db) / _RANGE_DB, 0, 1) ** 1.3
    file = io.BytesIO()
    greys = (255 * (1 - darkness.T[::-1])).astype(np.uint8)
    Image.fromarray(greys).save(file, "JPEG", quality=quality)
    return file.getvalue()
