"""Moving the boundaries of decoded phones to where the network and the phone model agree."""

from dataclasses import dataclass

import numpy as np

from speechmani.phones._passages import Passages, enumerate_frames
from speechmani.phones.boundaries._chain import Chain
from speechmani.phones.boundaries._network import Bands, BoundaryNetwork
from speechmani.phones.decode._states import STATES


@dataclass(frozen=True, eq=False)
class Refinement:
    """`classes` has the class of each state of each phone."""

    network: BoundaryNetwork
    classes: np.ndarray

    def __call__(
        self,
        bands: Bands,
        passages: Passages,
        scores: np.ndarray,
        spans: np.ndarray,
        phones: np.ndarray,
    ) -> np.ndarray:
        """The `spans` of the `phones`, which tile the passages, in fractions of a frame."""
        heard, refined = self.network(bands, passages), spans.astype(float)
        for start, stop in passages.places:
            own = slice(*np.searchsorted(spans[:, 0], [start, stop]))
            if len(lengths := np.diff(spans[own])[:, 0]) > 1:
                token, offset = enumerate_frames(lengths)
                columns = STATES * phones[own][token] + STATES * offset // lengths[token]
                chain, rows = Chain.of(columns, token), slice(start, stop)
                edges = start + chain.edges(
                    chain.posterior(scores[rows], heard[rows], self.classes)
                )
                refined[own] = np.column_stack([edges[:-1], edges[1:]])
        return refined
