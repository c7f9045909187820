from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from speechmani import jobs
from speechmani.cli._console import say, show_table
from speechmani.cli._options import JobsOption, OverwriteOption, SeedOption, numbers_option

SOUND, VOICE, CORPUS = "The sound", "Voice quality", "A corpus"


def _option(panel: str, text: str, **settings: Any) -> Any:
    return typer.Option(help=text, rich_help_panel=panel, **settings)


def synth(
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="A .wav file, or with --speakers a new folder.")
    ],
    phones: Annotated[
        list[str] | None,
        typer.Argument(metavar="PHONES", help="What to say, or a corpus's inventory."),
    ] = None,
    voice: Annotated[
        Literal["man", "woman", "child"] | None,
        _option(SOUND, "Who speaks.", metavar="man|woman|child", show_default="man"),
    ] = None,
    duration: Annotated[
        Any,
        numbers_option(
            "--duration", "S,...", "Seconds for every phone, or for each in turn.", SOUND
        ),
    ] = None,
    f0: Annotated[Any, numbers_option("--f0", "HZ,...", "The pitch, or a contour.", SOUND)] = None,
    length: Annotated[float | None, _option(SOUND, "The tract's length.", metavar="CM")] = None,
    formants: Annotated[
        Any,
        numbers_option("--formants", "F1,F2,...", "Say the vowel that has these formants.", SOUND),
    ] = None,
    areas: Annotated[
        Path | None,
        _option(SOUND, "Your own shapes: `vowel,length_cm,area_cm2`.", metavar="TABLE"),
    ] = None,
    copy: Annotated[
        str | None,
        _option(
            SOUND,
            "Say a recorded vowel again: `word.wav@0.12-0.30`, or `word.wav@a` for a labelled "
            "token.",
            metavar="PLACE",
        ),
    ] = None,
    sample_rate: Annotated[int, _option(SOUND, "Samples a second.", metavar="HZ")] = 16_000,
    pulse: Annotated[
        Literal["lf", "rosenberg", "impulse"] | None,
        _option(VOICE, "The glottal pulse.", metavar="lf|rosenberg|impulse", show_default="lf"),
    ] = None,
    rd: Annotated[
        float | None,
        _option(VOICE, "The LF pulse: 0.3 is pressed, 1 modal, 2.7 breathy.", metavar="X"),
    ] = None,
    jitter: Annotated[
        float | None,
        _option(VOICE, "How much the pitch varies from cycle to cycle: 0.01 is 1%.", metavar="X"),
    ] = None,
    shimmer: Annotated[
        float | None, _option(VOICE, "The same for the amplitude.", metavar="X")
    ] = None,
    aspiration: Annotated[
        float | None,
        _option(
            VOICE, "Breath noise, relative to the voice: 0.05 is 5%.", metavar="X", min=0, max=1
        ),
    ] = None,
    speakers: Annotated[
        int | None, _option(CORPUS, "Make a corpus of this many speakers.", min=1, metavar="N")
    ] = None,
    utterances: Annotated[
        int | None, _option(CORPUS, "Files per speaker.", min=1, metavar="N", show_default="10")
    ] = None,
    jobs_: JobsOption = None,
    seed: SeedOption = 0,
    overwrite: OverwriteOption = False,
) -> None:
    """Make a vowel, a sequence or a corpus with the tube model, with exact TextGrids.

    The phones are i ɪ e ɛ æ ɑ ɔ o ʊ u ʌ ɝ a y ø ɯ ə, b d ɡ p t k pʰ tʰ kʰ, m n, f s ʃ v z ʒ h,
    l j w and sil, in IPA or X-SAMPA. Vowels written together make a diphthong.

    Example: `speechmani synth nice.wav naIs --voice woman --f0 240,180`

    Example: `speechmani synth babble --speakers 6`
    """
    from speechmani.tract import Source

    if not (phones or formants or areas or copy or speakers):
        raise typer.BadParameter(
            "Give phones to say, or --formants, --areas, --copy or --speakers."
        )
    names = "pulse", "rd", "jitter", "shimmer", "aspiration"
    quality = zip(names, (pulse, rd, jitter, shimmer, aspiration), strict=True)
    given: dict[str, Any] = {name: value for name, value in quality if value is not None}
    result = jobs.synth(
        out,
        phones,
        speakers=speakers,
        utterances=utterances,
        voice=voice,
        areas=areas,
        formants_hz=formants,
        duration_s=duration,
        f0_hz=f0,
        length_cm=length,
        source=Source(**given) if given else None,
        sample_rate=sample_rate,
        copy=copy,
        jobs=jobs_,
        seed=seed,
        overwrite=overwrite,
    )
    if result.formants_hz:
        rows = [(name, *map(round, values)) for name, values in result.formants_hz.items()]
        show_table(["vowel", "F1", "F2", "F3", "F4"], rows)
    if speakers:
        say(f"Wrote {len(result.files)} labelled sounds, {result.duration_s:.0f} s, to {out}")
    else:
        say(f"Wrote {out} ({result.duration_s:.2f} s) and {out.with_suffix('.TextGrid')}")
