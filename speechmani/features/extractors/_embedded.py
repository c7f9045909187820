"""What the front ends share whose frames come from an encoder or from the user."""

import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Protocol, Self

import numpy as np

from speechmani.base import SpeechmaniError, blocks
from speechmani.corpus import Recording
from speechmani.features._cache import digest
from speechmani.features._cache_entry import CacheEntry
from speechmani.features._embeddings import PackedEmbedding, pack, packed_width
from speechmani.features._front_end import Embedder, FrontEnd, LinearMap, Projection, Reader
from speechmani.features._projection import fit_projection
from speechmani.features._source import FrameSource
from speechmani.features._speaker_statistics import SpeakerStatistics
from speechmani.features._spectra import HOP, SAMPLE_RATE, windows

_USUAL_PEAK_DB = -20.0
_MOST_GAIN_DB = 70.0


@dataclass(frozen=True, kw_only=True)
class Embedded(FrontEnd):
    """Frames of some `width`. Wide ones are reduced by a `projection`."""

    widest_unprojected: ClassVar[int] = 0

    width: int | None = None
    projection: Projection | None = None

    @property
    def is_projected(self) -> bool:
        return self.projection is not None

    def fitted(
        self, sources: Sequence[FrameSource], speakers: Mapping[str, SpeakerStatistics]
    ) -> Self:
        if self.projection is None and (self.width or 0) > self.widest_unprojected:
            return replace(self, projection=fit_projection(sources, speakers))
        return self

    def with_width_of(self, sources: Sequence[FrameSource]) -> Self:
        widths = {source.name: source.embedding.width for source in sources if source.embedding}
        expected = self.width or Counter(widths.values()).most_common(1)[0][0]
        for name, width in widths.items():
            if width != expected:
                raise SpeechmaniError(
                    f"{name}: its frames have {width} columns, but "
                    f"{'the model expects' if self.width else 'others have'} {expected}. "
                    "Make all frames in the same way."
                )
        return replace(self, width=expected)

    def normaliser(self, speaker: SpeakerStatistics, warp: float) -> LinearMap:
        if self.projection is not None:
            return LinearMap(speaker.embedding_mean, self.projection.matrix)
        scale = np.where(speaker.embedding_variance > 0, speaker.embedding_variance, np.inf) ** -0.5
        return LinearMap(speaker.embedding_mean, np.diag(scale), np.ones_like(scale))


class Encoder(Protocol):
    """A network's identity and geometry. Frame j is made from `reach` samples from j·`hop` on."""

    @property
    def name(self) -> str: ...
    @property
    def key(self) -> str: ...
    @property
    def runtime(self) -> str:
        """Whatever else its frames depend on, though a model trained on them stays usable."""

    @property
    def width(self) -> int: ...
    @property
    def hop(self) -> int: ...
    @property
    def reach(self) -> int: ...

    def encode(
        self, samples: Iterable[np.ndarray], count: int, top_hz: float
    ) -> Iterator[np.ndarray]:
        """Yield `count` frames in blocks."""


@dataclass(frozen=True, kw_only=True)
class Encoded(Embedded):
    """Frames from a pretrained `encoder`, a hub name or a folder, whose digest is `encoder_key`."""

    token_cepstral_weight = 0.45

    encoder: str
    encoder_key: str | None = None

    @abstractmethod
    def find_encoder(self) -> Encoder:
        """Describe the encoder, without loading its weights."""

    def opened(self) -> tuple[Self, Embedder]:
        encoder = self.find_encoder()
        if self.encoder_key not in (None, encoder.key):
            raise SpeechmaniError(
                f"{encoder.name}: is not the encoder that the model was trained with. Give "
                "--encoder the hub name or the folder that was used then, unchanged, or train the "
                "model again."
            )
        assert self.top_hz is not None
        named = replace(self, encoder=encoder.name, encoder_key=encoder.key)
        return named, partial(_embed, encoder, self.top_hz)


def in_chunks(
    run: Callable[[np.ndarray], np.ndarray],
    encoder: Encoder,
    samples: Iterable[np.ndarray],
    count: int,
    chunk_and_margin_s: tuple[float, float],
) -> Iterator[np.ndarray]:
    """Yield `count` frames, having `run` the network on one chunk and its margins at a time."""
    hop = encoder.hop
    chunk, margin = (round(time * SAMPLE_RATE / hop) for time in chunk_and_margin_s)
    firsts, size = range(0, count, chunk), (chunk + 2 * margin) * hop + encoder.reach
    cut = windows(samples, lead=margin * hop, size=size, stride=chunk * hop, count=len(firsts))
    for first, window in zip(firsts, cut, strict=True):
        kept = min(first, margin) + np.arange(min(chunk, count - first))
        yield run(window).take(kept, axis=0, mode="clip")


def _gain(spectra: CacheEntry) -> float:
    """The factor that brings a recording's loudest vowels to one level, whatever the recorder."""
    loudness = np.concatenate(
        [spectra[rows][:, 0].copy() for rows in blocks(spectra.shape[0], 8192)]
    )
    peak_db = float(np.quantile(loudness.astype(np.float32), 0.995))
    return 10 ** (min(_USUAL_PEAK_DB - peak_db, _MOST_GAIN_DB) / 20)


def _embed(
    encoder: Encoder, top_hz: float, _: Recording, read: Reader, spectra: CacheEntry
) -> tuple[PackedEmbedding, bool]:
    shape = math.ceil(spectra.shape[0] * HOP / encoder.hop), packed_width(encoder.width)
    entry = CacheEntry(
        spectra.folder, digest(spectra.key, encoder.key, encoder.runtime), shape, "i1"
    )
    if is_new := not entry.is_complete():
        gain = _gain(spectra)
        samples = (gain * block for block in read())
        frames = encoder.encode(samples, shape[0], top_hz)
        entry = entry.written(map(pack, frames))
    first_s, step_s = encoder.reach / 2 / SAMPLE_RATE, encoder.hop / SAMPLE_RATE
    return PackedEmbedding(entry, first_s, step_s), is_new
