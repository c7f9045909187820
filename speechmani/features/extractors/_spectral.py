"""Frames that are linear in the log-mel spectrum."""

from dataclasses import dataclass

import numpy as np

from speechmani.features._front_end import FrontEnd, LinearMap
from speechmani.features._speaker_statistics import SpeakerStatistics
from speechmani.features._spectra import cepstral_map, warping_map


@dataclass(frozen=True, kw_only=True)
class LogMel(FrontEnd):
    """The mel bands' levels, standardised per speaker."""

    kind = "logmel"
    is_spectral = True

    def normaliser(self, speaker: SpeakerStatistics, warp: float) -> LinearMap:
        assert self.top_hz is not None
        mixing, weights = self._mixing()
        mixing = warping_map(warp, self.spectra, self.top_hz) @ mixing
        variance = np.sum(mixing * (speaker.band_covariance @ mixing), axis=0)
        # A steady tone varies by rounding error alone, which must not be blown up to unit variance.
        matrix = mixing / np.sqrt(np.maximum(variance, 1.0))
        return LinearMap(speaker.band_mean, matrix.astype("f"), weights.astype("f"))

    def _mixing(self) -> tuple[np.ndarray, np.ndarray]:
        """The matrix that takes the bands to the frame's columns, and each column's weight."""
        return np.eye(self.spectra.mel_bands), np.ones(self.spectra.mel_bands)


@dataclass(frozen=True, kw_only=True)
class Mfcc(LogMel):
    """Mel-frequency cepstral coefficients, standardised per speaker."""

    kind = "mfcc"

    def _mixing(self) -> tuple[np.ndarray, np.ndarray]:
        count, (first, last) = self.normalisation.cepstra, self.normalisation.cepstral_weights
        return cepstral_map(self.spectra.mel_bands, count), np.linspace(first, last, count)
