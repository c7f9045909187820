"""The numbers that frames and token vectors depend on. A model's file carries them.

The format itself fixes only the grid: audio at 16 kHz, and a frame every 10 ms.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Spectra:
    """The log-mel analysis. `window` and `fft_size` are in samples."""

    window: int = 400
    fft_size: int = 512
    mel_bands: int = 40
    bottom_hz: float = 40.0


@dataclass(frozen=True, kw_only=True)
class Normalisation:
    """How a speaker's level and moments are measured, and taken out of their frames."""

    noise_quantile: float = 0.05
    above_noise_db: float = 6.0
    below_speech_db: tuple[float, float] = (10.0, 35.0)
    """A frame is quiet if it is near the noise floor, which is kept within this range."""
    quiet_share: float = 0.2
    """The most that quiet frames weigh, together, in a speaker's mean and variance."""
    least_speech_s: float = 2.0
    """A speaker with less is made up to this with the corpus's speech, since the mean of a single
    vowel is that vowel."""
    band_range_db: float = 90.0
    """A band further than this below the speaker's level is raised to it."""
    limit_sd: float = 6.0
    """Standardised values are clipped here, so that no click or dropout is far from everything."""
    cepstra: int = 13
    cepstral_weights: tuple[float, float] = (1.5, 0.35)
    """The weights of the first and last MFCC, applied after standardising."""
    context: tuple[tuple[int, float], ...] = (
        (-6, 0.4), (-4, 0.6), (-2, 0.85), (0, 1.0), (2, 0.85), (4, 0.6), (6, 0.4)
    )  # fmt: skip
    """The offset, in frames, and the weight of each frame in a stack."""


@dataclass(frozen=True, kw_only=True)
class TokenPooling:
    """How a token's frames become one vector."""

    margin_s: float = 0.03
    """A token has five parts: this much before it, its three thirds, and this much after it."""
    part_weights: tuple[float, ...] = (0.4, 1.0, 1.0, 1.0, 0.4)
    """Spectral parts are kept side by side, which shows a diphthong's movement."""
    projected_part_weights: tuple[float, ...] = (0.0, 0.2, 0.6, 0.2, 0.0)
    """An encoder's parts are summed, mostly the middle: its frames hold their context already."""
    cepstral_weights: tuple[float, float] = (1.5, 0.1)
    """The first and last MFCC's weights. In a mean over time, high ones mostly tell the voice."""
    prior_tokens: int = 2
    """A speaker's mean token is shrunk as if this many more lay at the mean of all speakers."""
