"""Manifold regularization as scikit-learn estimators on plain arrays.

`__all__` is the public interface. The other names in ``__init__.pyi`` are for speechmani itself.
"""

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)

__all__ = [
    "IntrinsicSpectralAnalysis",
    "LapRLSClassifier",
    "LapRLSRegressor",
    "LapSVMClassifier",
    "LaplacianEigenmaps",
    "Selection",
    "SemiSupervisedKFold",
    "SpectralClusterer",
]
