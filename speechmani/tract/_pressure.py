"""The slow flow of air from the lungs, through the glottis and the narrowest place of the mouth.

Pressure builds behind a closure and escapes when it opens. The jet at each opening makes noise in
proportion to ΔP^1.5·√A (Stevens, 1998): the burst at the mouth, and aspiration at the glottis.
"""

import math
from dataclasses import dataclass

import numpy as np

from speechmani.tract._checks import Floats

LUNGS_PA = 800.0
OPEN_GLOTTIS_CM2, VOICED_GLOTTIS_CM2 = 0.25, 0.03
_DENSITY_KG_M3 = 1.14
_COMPLIANCE_M3_PA = 4e-9
"""Mostly that of the cheeks and the pharynx's walls, which yield far more than the air does."""
_STEP_S = 0.0005
_USUAL_JET_CM2 = 0.1


@dataclass(frozen=True)
class Jets:
    """At each time, the strength of the two noises, and the mouth's pressure over the lungs'."""

    burst: Floats
    aspiration: Floats
    pressure: Floats


def jets(times_s: Floats, glottis_cm2: Floats, mouth_cm2: Floats) -> Jets:
    """Solve C·dP/dt = inflow − outflow, where each flow is A·√(2ΔP/ρ)."""
    steps = np.arange(times_s[0], times_s[-1] + _STEP_S, _STEP_S)
    per_cm2 = 1e-4 * math.sqrt(2 / (_DENSITY_KG_M3 * LUNGS_PA)) * _STEP_S / _COMPLIANCE_M3_PA
    inlets, outlets = (per_cm2 * np.interp(steps, times_s, a) for a in (glottis_cm2, mouth_cm2))
    share, shares = 0.0, []
    for inlet, outlet in zip(inlets.tolist(), outlets.tolist(), strict=True):
        # Each flow is taken implicitly, as a quadratic in the root of its pressure difference.
        share = 1 - ((math.sqrt(inlet**2 + 4 * (1 - share)) - inlet) / 2) ** 2
        share = ((math.sqrt(outlet**2 + 4 * max(share, 0)) - outlet) / 2) ** 2
        shares.append(share)
    pressure = np.interp(times_s, steps, shares).clip(0, 1)
    return Jets(
        pressure**1.5 * np.sqrt(mouth_cm2 / _USUAL_JET_CM2),
        (1 - pressure) ** 1.5 * np.sqrt(glottis_cm2 / OPEN_GLOTTIS_CM2),
        pressure,
    )
