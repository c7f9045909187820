"""The tube model against closed forms, Praat, recorded vowels and its own second solver."""

import numpy as np
from common import praat
from common.area_functions import FANT, STORY, hillenbrand_formants, recorded_formants, shapes
from common.recipe import Recipe, run
from matplotlib.figure import Figure

from speechmani.tract import (
    VOICES,
    Physics,
    Tract,
    formants,
    invert_formants,
    simulate,
    synthesize,
    transfer_function,
)

RATE = 16_000
FREQUENCY_HZ = np.linspace(0, 5000, 10_001)
BURG_CEILING_HZ = {"man": 5000, "woman": 5500, "child": 6500}
WALLS_HZ = 100
"""Below this lies the yielding walls' own resonance, which is no formant."""
NAMES = {STORY: "Story", FANT: "Fant"}


def main(recipe: Recipe) -> None:
    folder = recipe.corpus("area-functions")
    tracts = {dataset: shapes(folder, dataset) for dataset in NAMES}
    story = list(tracts[STORY].values())
    every = [*story, *tracts[FANT].values()]
    if recipe.quick:
        every = every[::4]
    lossless = Physics.lossless(sound_speed_m_s=353)
    checks = {
        "One and two lossless tubes: 1/H against its closed form": closed_form_errors(),
        "Lossless formants against Praat's peaks": against_praat(every, lossless),
        "Peaks with Praat's losses against Praat's": against_praat(every, Physics.praat()),
        "Time domain against frequency domain, lossless": between_solvers(story, lossless),
        "Time domain against frequency domain, all losses": between_solvers(story, Physics()),
    }
    recipe.table(
        "Agreement of the tube model. Against Praat: every peak under 5 kHz, for Story's and "
        "Fant's shapes. Between the solvers: the peaks of F1 to F3, for Story's shapes. "
        "Errors are relative, except that the first is absolute.",
        [
            {"Check": name, "Values": len(errors), "Largest error": f"{np.max(errors):.1e}"}
            for name, errors in checks.items()
        ],
    )

    recorded = {dataset: recorded_formants(folder, dataset) for dataset in NAMES}
    rows = []
    for name, physics in {"default": Physics(), "lossless": Physics.lossless()}.items():
        for dataset, vowels in recorded.items():
            found = [formants(tracts[dataset][v], physics=physics, count=3) for v in vowels]
            errors = percent_off([each.frequency_hz for each in found], list(vowels.values()))
            figures = {"Mean error (%)": f"{errors.mean():.2f}", "Worst (%)": f"{errors.max():.1f}"}
            rows.append({"Shapes": NAMES[dataset], "Physics": name} | figures)
    recipe.table(
        "F1 to F3 of the published shapes, against the same people's recorded vowels.", rows
    )

    recipe.table(
        "Median error (%) of Praat's Burg tracker on synthesized vowels: Story's shapes at the "
        "length and pitch of a man, a woman and a child, five formants under 5,000, 5,500 and "
        "6,500 Hz.",
        tracker_rows(story),
    )
    recipe.table(
        "Inversion of the mean F1 to F3 of Hillenbrand's 12 vowels, with 7 modes and a length.",
        inversion_rows(hillenbrand_formants(recipe.corpus("hillenbrand"))),
    )
    recipe.figure(draw(tracts[STORY], recorded[STORY]))


def percent_off(found: object, expected: object) -> np.ndarray:
    return 100 * np.abs(np.asarray(found) / np.asarray(expected) - 1)


def peaks(magnitude: np.ndarray) -> np.ndarray:
    """The local maxima on FREQUENCY_HZ, each refined by a parabola through 1/|H|²."""
    below, at, above = (magnitude[part] ** -2.0 for part in np.s_[:-2, 1:-1, 2:])
    found = np.flatnonzero((at < below) & (at <= above))
    shift = (below - above)[found] / (2 * (below - 2 * at + above)[found])
    return (found + 1 + shift) * FREQUENCY_HZ[1]


def closed_form_errors() -> np.ndarray:
    k = 2 * np.pi * FREQUENCY_HZ / (100 * Physics().sound_speed_m_s)
    cases = [(Tract(length_cm=[17.5], area_cm2=[3]), np.cos(k * 17.5))]
    for back, front in (1, 7), (8, 1):
        expected = np.cos(9 * k) * np.cos(8 * k) - back / front * np.sin(9 * k) * np.sin(8 * k)
        cases.append((Tract(length_cm=[9, 8], area_cm2=[back, front]), expected))
    return np.concatenate(
        [
            np.abs(1 / transfer_function(tract, FREQUENCY_HZ, physics=Physics.lossless()) - inverse)
            for tract, inverse in cases
        ]
    )


def against_praat(tracts: list[Tract], physics: Physics) -> np.ndarray:
    errors = []
    for tract in tracts:
        lossy = physics == Physics.praat()
        tube = praat.vocal_tract(tract)
        theirs = peaks(praat.spectrum(tube, len(FREQUENCY_HZ), FREQUENCY_HZ[-1], lossy=lossy))
        if lossy:
            ours = peaks(np.abs(transfer_function(tract, FREQUENCY_HZ, physics=physics)))
        else:
            ours = formants(tract, physics=physics, count=len(theirs)).frequency_hz
        errors.extend(percent_off(ours, theirs) / 100)
    return np.array(errors)


def simulated_gain(tract: Tract, physics: Physics) -> np.ndarray:
    """The spectrum of the response to a click, damped by 3 Hz so that it ends even if lossless."""
    time = np.arange(round(RATE / FREQUENCY_HZ[1])) / RATE
    click = np.zeros(len(time))
    click[200] = 1
    response = simulate(tract, click, sample_rate=RATE, physics=physics).radiated_cm3_s
    damping = 1 if physics.walls else np.exp(-3 * np.pi * (time - time[200]))
    return np.abs(np.fft.rfft(response * damping))[: len(FREQUENCY_HZ)]


def between_solvers(tracts: list[Tract], physics: Physics) -> np.ndarray:
    errors = []
    for tract in tracts:
        expected = peaks(np.abs(transfer_function(tract, FREQUENCY_HZ, physics=physics)))
        gain = simulated_gain(tract, physics)
        for peak in expected[expected > WALLS_HZ][:3]:
            nearby = np.abs(FREQUENCY_HZ / peak - 1) < 0.04
            errors.append(abs(FREQUENCY_HZ[nearby][gain[nearby].argmax()] / peak - 1))
    return np.array(errors)


def tracker_rows(tracts: list[Tract]) -> list[dict[str, object]]:
    errors: dict[str, list[np.ndarray]] = {name: [] for name in VOICES}
    for name, voice in VOICES.items():
        for tract in (tract.scaled_to(voice.length_cm) for tract in tracts):
            sound = synthesize(tract, f0_hz=voice.f0_hz, sample_rate=RATE)
            tracked = praat.tracked_formants(sound, RATE, BURG_CEILING_HZ[name])
            errors[name].append(percent_off(tracked, formants(tract, count=3).frequency_hz))
    errors["all"] = [row for rows in errors.values() for row in rows]
    return [
        {"Voice": name} | {f"F{n}": f"{m:.1f}" for n, m in enumerate(np.median(rows, axis=0), 1)}
        for name, rows in errors.items()
    ]


def inversion_rows(tokens: dict[tuple[str, str], np.ndarray]) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for name, voice in VOICES.items():
        means = [np.nanmean(values, axis=0) for key, values in tokens.items() if key[0] == name]
        tract = invert_formants(means, length_cm=voice.length_cm).tract
        errors = percent_off(formants(tract, count=3).frequency_hz, means)
        stretch = percent_off(tract.total_length_cm, voice.length_cm)
        rows.append(
            {
                "Voice": name,
                "Largest error (%)": f"{errors.max():.4f}",
                "Areas (cm²)": f"{tract.area_cm2.min():.2f} to {tract.area_cm2.max():.1f}",
                "Largest change of length (%)": f"{stretch.max():.1f}",
            }
        )
    return rows


def draw(story: dict[str, Tract], recorded: dict[str, list[float]]) -> Figure:
    figure = Figure(figsize=(11, 5.5), layout="constrained")
    for vowel, (shape, gain) in zip("iAu", figure.subplots(2, 3, sharey="row").T, strict=True):
        tract = story[vowel]
        shape.stairs(tract.area_cm2, np.cumsum([0, *tract.length_cm]), fill=True, alpha=0.5)
        shape.set(title=f"Story's {vowel}", xlabel="From the glottis (cm)", ylabel="Area (cm²)")
        chain = np.abs(transfer_function(tract, FREQUENCY_HZ))
        gain.plot(FREQUENCY_HZ, 20 * np.log10(chain), label="chain matrices", linewidth=3)
        gain.plot(
            FREQUENCY_HZ, 20 * np.log10(simulated_gain(tract, Physics())), label="time domain"
        )
        gain.vlines(recorded[vowel], -20, 35, "grey", "dotted", label="recorded formants")
        gain.set(xlabel="Frequency (Hz)", ylabel="Gain (dB)")
    gain.legend()
    return figure


if __name__ == "__main__":
    run(main)
