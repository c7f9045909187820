from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from report_data import NO_CORPUS, made_up, scattered

from speechmani import SpeechmaniError, SpeechmaniWarning
from speechmani.report import require_grouping_column, write_measurement_report
from speechmani.report.measure._groups import Groups
from speechmani.report.measure._tokens import dotted_rows, flagged_worst_first
from speechmani.report.measure._vowel_chart import vowel_charts


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Write the report, and give the figures that were saved as PDF by their names."""
    figures, savefig = {}, Figure.savefig

    def keep(figure, file, **options):
        figures[file.stem] = figure
        savefig(figure, file, **options)

    def write(found, by=None):
        write_measurement_report(tmp_path / "report.html", NO_CORPUS, found, "", by)
        assert {file.stem for file in tmp_path.glob("figures/*.pdf")} == figures.keys()
        return figures

    monkeypatch.setattr(Figure, "savefig", keep)
    return write


def legends(figure):
    groups = [figure.texts, *(each.get_texts() for each in figure.legends)]
    return [sorted(text.get_text() for text in texts) for texts in groups if texts]


def test_a_tone_language_gets_its_vowels_and_each_speakers_tones(saved, tmp_path):
    labels = ["í", "á", "ú", "i", "a", "u"] * 4
    f0_hz = np.tile(np.repeat([200.0, 100], 3), 4) * np.repeat([1, 1.5], 12)
    figures = saved(made_up(labels, ["Ana/1"] * 12 + ["Jo B."] * 12, f0_hz=f0_hz[:, None]))
    assert sorted(figures) == [
        "duration-by-vowel",
        "normalised-vowels",
        "pitch-by-tone",
        "pitch-by-tone-Ana-1",
        "pitch-by-tone-Jo-B.",
        "vowels-Ana-1",
        "vowels-Jo-B.",
    ]
    assert legends(figures["vowels-Jo-B."]) == [["a", "i", "u"]]
    pitch = figures["pitch-by-tone-Jo-B."]
    assert legends(pitch) == [["H (n = 6)", "L (n = 6)"]]
    high, low = (line.get_ydata() for line in pitch.axes[0].lines)
    assert (high, low) == (
        pytest.approx([12 * np.log2(300 / 225)] * 9),
        pytest.approx([12 * np.log2(150 / 225)] * 9),
    )
    assert b"/Type3" not in (tmp_path / "figures/vowels-Ana-1.pdf").read_bytes()


def test_unstressed_vowels_are_charted_only_when_stresses_are_compared():
    found = made_up(["AH1", "AH0", "IY1", "B"], ["ana"] * 4)
    [chart] = vowel_charts(found, Groups.of(found))
    assert (chart.rows.tolist(), chart.left_out.tolist()) == ([0, 2], [])
    [chart] = vowel_charts(found, Groups.of(found, "stress"))
    assert (chart.rows.tolist(), chart.group_names) == ([0, 1, 2], {0: "0", 1: "1"})


def test_normalising_brings_a_longer_tract_onto_a_shorter_one():
    hertz = scattered("iau")
    found = made_up("iauiau", "aaabbb", formants_hz=np.vstack([hertz, 0.8 * hertz]))
    chart = vowel_charts(found, Groups.of(found))[0]
    scores = (hertz - hertz.mean(axis=0)) / hertz.std(axis=0, ddof=1)
    centres = [vowel.centre[::-1] for vowel in chart.vowels]
    assert centres == pytest.approx(scores[[1, 0, 2]], abs=1e-4)


def test_a_tier_groups_every_figure(saved):
    labels, styles = list("iiaapb") * 10, ["read", "chat"] * 30
    styles[4::6] = ["read"] * 5 + ["chat"] * 5
    vot_ms = np.tile([np.nan] * 4 + [60, -80], 10)
    vot_ms[4::6] += [1, 2, 3, 4, 5, -21, -22, -23, -24, -25]
    found = made_up(labels, ["ana"] * 60, other_tiers={"style": styles}, vot_ms=vot_ms)
    require_grouping_column("style", found.tokens)
    figures = saved(found, "style")
    assert legends(figures["vowels-ana-by-style"]) == [["a", "i"], ["chat", "read"]]
    assert legends(figures["pitch-by-style-ana"]) == [["chat (n = 20)", "read (n = 20)"]]
    [axes] = figures["vot-by-stop-by-style"].axes
    assert [each.get_text() for each in axes.get_yticklabels()] == ["b", "p"]
    quartiles = [(box.get_x(), box.get_x() + box.get_width()) for box in axes.patches]
    assert quartiles == [(-80, -80), (36, 38), (62, 64)]


def test_a_column_of_many_values_is_cut_to_the_commonest_with_a_warning():
    found = made_up("a" * 14, "abcdefgh" + "cdefgh")
    with pytest.warns(SpeechmaniWarning, match="has 8 values.*c, d, e, f, g, h"):
        assert Groups.of(found, "speaker").is_counted.tolist() == [False] * 2 + [True] * 12


def test_a_column_that_cannot_group_is_refused_with_those_that_can():
    found = made_up("a", "a", other_tiers={"creak": ["yes"]})
    with pytest.raises(SpeechmaniError, match=r"--by creak: .* creak_tier, speaker, "):
        require_grouping_column("creak", found.tokens)


def test_crowded_symbols_stand_apart_and_no_colour_repeats(saved):
    labels = [*"iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜ", "aɪ", "aʊ", "ãː"]
    hertz = np.array([[500.0, 1500]] * 20 + [[300, 2300], [800, 900]])
    figure = saved(made_up(labels * 2, ["ana"] * 44, formants_hz=[*hertz] * 2))["vowels-ana"]
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [text.get_window_extent(renderer) for text in figure.axes[0].texts]
    assert len(boxes) == 22
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert len({key.get_color() for key in figure.artists}) == 22
    names = [text.get_window_extent(renderer) for text in figure.texts]
    assert sum(figure.bbox.count_contains(name.corners()) for name in names) == 4 * 22
    assert not any(one.overlaps(other) for one, other in combinations(names, 2))


def test_only_a_vowel_that_glides_gets_an_arrow():
    found = made_up(["aɪ", "u"] * 5, ["ana"] * 10)
    found.contours["f2_hz"][::2] *= np.linspace(0.8, 1.2, 9)
    glide, steady = (v.clouds[0] for v in vowel_charts(found, Groups.of(found))[0].vowels)
    assert glide.trajectory[:, 0] == pytest.approx(glide.centre[0] * np.array([0.85, 1, 1.15]))
    assert len(steady.trajectory) == 0


def test_where_not_every_token_can_have_a_dot_the_outliers_and_small_speakers_do(monkeypatch):
    monkeypatch.setattr("speechmani.report.measure._tokens.MOST_DOTS", 30)
    hertz = scattered("a" * 205)
    hertz[[7, 101, 150], 1] *= [1.6, 2, 0.7]
    found = made_up("a" * 205, "a" * 200 + "b" * 5, formants_hz=hertz)
    worst = flagged_worst_first(found)
    assert worst.tolist() == [101, 7, 150]
    rows = dotted_rows(vowel_charts(found, Groups.of(found)), worst)
    assert len(set(rows)) == 30
    assert set(rows) >= {7, 101, 150, *range(200, 205)}


@pytest.mark.parametrize("by", [None, "tone"])
@pytest.mark.parametrize(
    ("labels", "f1_hz", "names"),
    [("", 500, []), ("st", 500, ["duration-by-consonant"]), ("ia", np.nan, [])],
)
def test_with_no_vowel_to_chart_there_is_still_a_page(saved, tmp_path, labels, f1_hz, names, by):
    hertz = np.tile([f1_hz, 1500], (len(labels), 1))
    assert list(saved(made_up(labels, ["ana"] * len(labels), formants_hz=hertz), by)) == names
    assert "<h2>Vowels" not in (tmp_path / "report.html").read_text("utf-8")
