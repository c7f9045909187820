"""The graphs in which any phone may follow any other."""

import numpy as np

from speechmani.phones.search._graph import SearchGraph, arcs


def phone_loop(switches: np.ndarray, states: int) -> SearchGraph:
    """A phone spends a frame or more in each of its `states`, and outputs each state's column.

    Phone d after phone c adds ``switches[c, d]``. The graph reads `with_entries`.
    """
    count = len(switches)
    columns = np.arange(count * states).reshape(count, states)
    inside, entrances = 1 + columns, 1 + columns.size + np.arange(count)
    return SearchGraph.of(
        arcs(0, entrances),
        arcs(entrances, inside[:, 0], columns.size + np.arange(count), output=columns[:, 0]),
        arcs(inside, inside, columns),
        arcs(inside[:, :-1], inside[:, 1:], columns[:, 1:], output=columns[:, 1:]),
        arcs(inside[:, -1:], entrances, weight=switches),
        finals=inside[:, -1],
    )


def with_entries(scores: np.ndarray, boundaries: np.ndarray | float = 0.0) -> np.ndarray:
    """``(frames, phones, states)`` in columns, then each phone's score if it begins there."""
    entries = scores[:, :, 0] + np.asarray(boundaries, np.float32)[..., None]
    return np.hstack([scores.reshape(len(scores), -1), entries])


def segment_loop(switches: np.ndarray, most_pieces: int) -> SearchGraph:
    """A step is a piece of several frames, and a phone is output at the last of its pieces.

    Column ``1 + k * phones + c`` scores k + 1 pieces as one phone c, and column 0 holds zeros.
    """
    count = len(switches)
    phones = np.arange(count)
    columns = 1 + np.arange(most_pieces * count).reshape(most_pieces, count)
    ended, waiting = 1 + phones, count + columns
    return SearchGraph.of(
        arcs(0, waiting[0]),
        arcs(waiting[:-1], waiting[1:], column=0),
        arcs(waiting, ended, columns, output=phones),
        arcs(ended[:, None], waiting[0], weight=switches),
        finals=ended,
    )
