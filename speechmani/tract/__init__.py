"""The vocal tract as tubes: transfer functions, formants, waveforms and vowel manifolds.

`__all__` is the public interface. The other names in ``__init__.pyi`` are for speechmani itself.
"""

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)

__all__ = [
    "Airflow",
    "Formants",
    "Inversion",
    "MovingVowel",
    "Nose",
    "Physics",
    "Source",
    "Tract",
    "Utterance",
    "VowelManifold",
    "Walls",
    "formants",
    "harmonics",
    "invert_formants",
    "phone_tract",
    "simulate",
    "speak",
    "synthesize",
    "transfer_function",
    "vowel_manifold",
    "vowel_shape",
]
