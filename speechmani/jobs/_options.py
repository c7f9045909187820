"""The groups of options that the jobs take, under the names by which the manual shows them."""

from speechmani.base import AligningOptions as AligningOptions
from speechmani.base import CheckingOptions as CheckingOptions
from speechmani.base import CorpusOptions as CorpusOptions
from speechmani.base import DiarizingOptions as DiarizingOptions
from speechmani.base import EvaluatingOptions as EvaluatingOptions
from speechmani.base import LearningOptions as LearningOptions
from speechmani.base import StartingOptions as StartingOptions
from speechmani.base import SuggestingOptions as SuggestingOptions
from speechmani.base import TrainingOptions as TrainingOptions
from speechmani.base import TranscribingOptions as TranscribingOptions
