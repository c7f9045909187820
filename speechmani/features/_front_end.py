"""What all front ends share. Each kind is a subclass in `extractors`."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Protocol, Self

import numpy as np

from speechmani.base import SpeechmaniError
from speechmani.corpus import Recording
from speechmani.features._cache_entry import CacheEntry
from speechmani.features._settings import Normalisation, Spectra, TokenPooling
from speechmani.features._source import Embedding, FrameSource
from speechmani.features._speaker_statistics import SpeakerStatistics

LOWEST_TOP_HZ = 1500
"""Below this, a mel band may fall between two bins of the spectrum."""


Reader = Callable[[], Iterable[np.ndarray]]
"""Gives a recording's samples in blocks, at the rate of the spectra."""


class Embedder(Protocol):
    def __call__(
        self, recording: Recording, read: Reader, spectra: CacheEntry, /
    ) -> tuple[Embedding, bool]:
        """The recording's frames, and whether they had to be computed."""


@dataclass(frozen=True)
class LinearMap:
    """Frames are ``(values − mean) @ matrix``, clipped and multiplied by the `weights`.

    Without weights, each frame is scaled to unit length instead.
    """

    mean: np.ndarray
    matrix: np.ndarray
    weights: np.ndarray | None = None


@dataclass(frozen=True, kw_only=True)
class FrontEnd(ABC):
    """How audio becomes frames. `extract_frames` fits the fields that are None to the corpus.

    `top_hz` is the top of the band that is analysed.
    """

    kind: ClassVar[str]
    """Its name after ``--features``."""
    is_spectral: ClassVar[bool] = False
    """Whether its frames have a frequency axis that can be stretched."""
    token_cepstral_weight: ClassVar[float] = 0.0
    """How much MFCCs add to its token vectors."""

    top_hz: float | None = None
    spectra: Spectra = field(default_factory=Spectra, repr=False)
    normalisation: Normalisation = field(default_factory=Normalisation, repr=False)
    pooling: TokenPooling = field(default_factory=TokenPooling, repr=False)

    def __post_init__(self) -> None:
        if self.top_hz is not None and not LOWEST_TOP_HZ <= self.top_hz < 8000:
            raise SpeechmaniError(
                f"Speech cannot be analysed in a band that ends at {self.top_hz:.0f} Hz. "
                "Use recordings sampled at 8000 Hz or more."
            )

    @property
    def is_projected(self) -> bool:
        """Whether its frames are a few principal components of a wide embedding."""
        return False

    def opened(self) -> tuple[Self, Embedder | None]:
        """Find its inputs, and name them in full so that a worker or a stored model finds them."""
        return self, None

    def fitted(
        self, sources: Sequence[FrameSource], speakers: Mapping[str, SpeakerStatistics]
    ) -> Self:
        """Fit what it still lacks to the frames that were extracted."""
        return self

    @abstractmethod
    def normaliser(self, speaker: SpeakerStatistics, warp: float) -> LinearMap:
        """The map from what was extracted to this speaker's frames."""


@dataclass(frozen=True)
class Projection:
    """A linear map fitted on a corpus, held as text so that it compares and travels as JSON."""

    inputs: int
    values: str = field(repr=False)

    @classmethod
    def of(cls, matrix: np.ndarray) -> Self:
        return cls(len(matrix), base64.b64encode(matrix.astype("<f4").tobytes()).decode("ascii"))

    @cached_property
    def matrix(self) -> np.ndarray:
        return np.frombuffer(base64.b64decode(self.values), "<f4").reshape(self.inputs, -1)
