"""A prior, and its file."""

from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from speechmani.base import SpeechmaniError, StrPath
from speechmani.phones._archive import Archive
from speechmani.phones.boundaries._network import BoundaryNetwork
from speechmani.phones.decode._boundaries import BoundaryCues
from speechmani.phones.decode._confidence import CUES
from speechmani.phones.prior._network import PriorNetwork

SHIPPED = ("field", "synthetic")


@dataclass(frozen=True, eq=False)
class Prior:
    """A model that scores any IPA phone, with what a labeller needs before it has labels.

    `features` name the phonetic features that its `network` read. `credit` is a sentence on its
    training data and licence. `calibration` has a row for given tokens and one for decoded ones,
    with a weight for each of the `CUES` and then one for the corpus's mean open chance.
    """

    network: PriorNetwork = field(repr=False)
    features: tuple[str, ...] = field(repr=False)
    boundary_weights: np.ndarray = field(repr=False)
    calibration: np.ndarray = field(repr=False)
    credit: str
    boundary_network: BoundaryNetwork | None = field(default=None, repr=False)

    def calibration_for(self, mean_open_chance: float) -> np.ndarray:
        """Where many phones fit badly, even those that seem to fit are less often right."""
        weights = self.calibration[:, :-1].copy()
        weights[:, CUES.index("constant")] += mean_open_chance * self.calibration[:, -1]
        return weights

    def save(self, path: Path) -> None:
        arrays = {name: each.astype(np.float16) for name, each in self.network.arrays().items()}
        arrays |= {"boundary_weights": self.boundary_weights, "calibration": self.calibration}
        arrays |= self.boundary_network.arrays() if self.boundary_network else {}
        PRIOR_FILE.write(path, {"features": self.features, "credit": self.credit}, arrays)


def load_prior(name: StrPath) -> Prior:
    """One of the `SHIPPED` priors, or a file."""
    if name in SHIPPED:
        with resources.as_file(resources.files(__package__) / f"{name}.prior") as path:
            return PRIOR_FILE.read(path)
    if not Path(name).exists():
        raise SpeechmaniError(
            f"--prior {name}: no such file. Choose {', '.join(SHIPPED)} or none, or give a file "
            "that `speechmani prior` wrote."
        )
    return PRIOR_FILE.read(Path(name))


def _unpack(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Prior:
    boundaries, calibration = arrays.pop("boundary_weights"), arrays.pop("calibration")
    if header["version"] == 1:  # Its calibration rose when the phones were the wrong ones.
        calibration = load_prior("field").calibration
    boundary_network = BoundaryNetwork.taken_from(arrays)
    network = PriorNetwork.of(arrays)
    shapes = len(network.phone_hidden), boundaries.shape, calibration.shape
    if shapes != (len(header["features"]), (BoundaryCues().count,), (2, len(CUES) + 1)):
        raise ValueError("the arrays do not fit the header")
    return Prior(
        network,
        tuple(header["features"]),
        boundaries,
        calibration,
        header["credit"],
        boundary_network,
    )


PRIOR_FILE = Archive("prior", "prior", 2, _unpack)
