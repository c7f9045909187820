from ._cache import CacheUsage, cache
from ._check import CheckResult, PhoneCount, Problem, SpeakerCount, check
from ._cluster import Cluster, ClusterResult, Token, cluster
from ._convert import ConvertResult, convert
from ._demo import DemoResult, demo
from ._evaluate import Evaluation, Trial, evaluate
from ._features import FeaturesResult, features
from ._fetch import FetchResult, fetch
from ._geometry import GeometryResult, geometry
from ._label import LabelResult, label
from ._manifold import ManifoldResult, manifold
from ._open_corpus import CorpusOptions, LearningOptions
from ._score import PhoneScore, Reliability, Scores, score
from ._suggest import SuggestResult, suggest
from ._synth import SynthesizedFile, SynthResult, synth
from ._train import TrainResult, train

__all__ = [
    "CacheUsage",
    "CheckResult",
    "Cluster",
    "ClusterResult",
    "ConvertResult",
    "CorpusOptions",
    "DemoResult",
    "Evaluation",
    "FeaturesResult",
    "FetchResult",
    "GeometryResult",
    "LabelResult",
    "LearningOptions",
    "ManifoldResult",
    "PhoneCount",
    "PhoneScore",
    "Problem",
    "Reliability",
    "Scores",
    "SpeakerCount",
    "SuggestResult",
    "SynthResult",
    "SynthesizedFile",
    "Token",
    "TrainResult",
    "Trial",
    "cache",
    "check",
    "cluster",
    "convert",
    "demo",
    "evaluate",
    "features",
    "fetch",
    "geometry",
    "label",
    "manifold",
    "score",
    "suggest",
    "synth",
    "train",
]
from speechmani.base import StartingOptions as StartingOptions

from ._prior import PriorResult as PriorResult
from ._prior import prior as prior
