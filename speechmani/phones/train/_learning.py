"""The settings of a training run."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self, get_args, get_type_hints

from speechmani.base import LabellerOptions, MethodOptions, SpeechmaniError, chosen
from speechmani.corpus import Inventory
from speechmani.learn import Penalty
from speechmani.phones.prior._prior import Prior

PENALTIES = {
    "laplacian": Penalty(power=1),
    "iterated": Penalty(power=2),
    "heat": Penalty(heat_time=1.0),
}


class Ingredient(StrEnum):
    """A part of the method that can be switched off, to measure what it is worth."""

    TUBE_EDGES = "tract-length edges"
    SEGMENT_GRAPH = "the graph on segments"
    SELF_TRAINING = "self-training"
    SEGMENT_SCORES = "scores of whole segments"
    STATES = "three states per phone"
    BOUNDARIES = "the boundary detector"
    PHONE_PAIRS = "phone-pair statistics"


USES_UNLABELLED_AUDIO = frozenset({Ingredient.SEGMENT_GRAPH, Ingredient.SELF_TRAINING})


@dataclass(frozen=True, kw_only=True)
class Learning:
    """The `penalty` is that of the graph on separate tokens."""

    unlabelled: str = "auto"
    learner: str = "laprls"
    penalty: str | None = None
    full_graph: bool = False
    seed: int = 0
    inventory: Inventory | None = None
    prior: Prior | None = None

    @classmethod
    def of(cls, options: LabellerOptions) -> Self:
        return cls(**chosen(options, MethodOptions), seed=options.get("seed", 0))

    def __post_init__(self) -> None:
        declared = get_type_hints(MethodOptions)
        literals = {name: get_args(declared[name]) for name in ("unlabelled", "learner")}
        for option, choices in (*literals.items(), ("penalty", PENALTIES)):
            if (value := getattr(self, option)) not in (*choices, None):
                raise SpeechmaniError(
                    f"--{option} {value}: no such choice. Choose one of {', '.join(choices)}."
                )

    @property
    def graph_penalty(self) -> Penalty | None:
        return None if self.penalty is None else PENALTIES[self.penalty]
