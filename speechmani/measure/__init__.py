"""Acoustic measurements: formant and pitch tracks of samples, and a table of labelled tokens.

`__all__` is the public interface. The other names in ``__init__.pyi`` are for speechmani itself.
"""

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)

__all__ = [
    "BurgTracker",
    "FormantTracks",
    "LearnedTracker",
    "PitchTrack",
    "formant_tracks",
    "pitch_track",
]
