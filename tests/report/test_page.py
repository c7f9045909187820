import base64
import io
import json
import re

import numpy as np
import pytest
import soundfile
from PIL import Image

from speechmani.corpus import Problem
from speechmani.report._figures import drawing, literal
from speechmani.report._map import sound_map
from speechmani.report._page import _environment
from speechmani.report._sound import CLIP_RATE, clip
from speechmani.report._spectrogram import spectrogram_image, spectrogram_levels_db

MARKUP = '</script><b>"$_$'


def render(body, **context):
    head = '{% extends "layout.html" %}{% import "macros.html" as ui %}'
    blocks = "{% block title %}{{ text }}{% endblock %}{% block body %}" + body + "{% endblock %}"
    return _environment().from_string(head + blocks).render(text=MARKUP, **context)


def content(uri):
    return io.BytesIO(base64.b64decode(uri.partition(",")[2]))


def test_every_macro_keeps_users_text_as_text():
    with drawing(1, 1) as picture:
        picture.figure.suptitle(literal(MARKUP + "音"))
    chart = sound_map(np.eye(2), titles=[MARKUP] * 2, colourings={MARKUP: [MARKUP, "a"]})
    page = render(
        "{{ ui.stats([(text, text)]) }}{{ ui.verdict(text) }}{{ ui.table([text], [[text]]) }}"
        "{{ ui.clip('data:,', text, text) }}{{ ui.figure(picture, text) }}"
        "{{ ui.skipped(problems) }}{{ ui.sound_map(chart) }}",
        picture=picture,
        chart=chart,
        problems=[Problem(MARKUP, MARKUP)],
    )
    assert "<b>" not in page
    assert '"$_$' not in page.replace('\\"', "")
    [data] = re.findall(r'<script type="application/json">(.*?)</script>', page)
    assert json.loads(data)["titles"] == [MARKUP] * 2
    assert not re.search(r'(src|href)="(?!data:)', page)


def test_a_page_stays_small_however_much_there_is_to_list():
    problems = [Problem(f"{number}.wav", "is empty.") for number in range(20_000)]
    page = render("{{ ui.skipped(p) }}{{ ui.table(['a'], [[1]] * 20000) }}", p=problems)
    assert len(page) < 30_000
    assert "Files left out (20,000)" in page
    assert "And 19,800 more." in page


def test_a_map_of_equal_points_or_missing_values_is_still_json():
    chart = sound_map(np.ones((3, 2)), titles="abc", colourings={"F1": np.array([1, np.nan, 1])})
    assert json.loads(json.dumps(chart, allow_nan=False))["positions"] == [[0.5, 0.5]] * 3


def test_a_clip_keeps_its_length_and_pitch():
    samples, rate = soundfile.read(
        content(clip(np.sin(2 * np.pi * np.arange(22050) / 44.1), 44100))
    )
    assert len(samples) / rate == pytest.approx(0.5, abs=0.002)
    assert np.abs(np.fft.rfft(samples, rate)).argmax() == 1000


def test_a_tone_is_drawn_at_its_height_and_time():
    tone = np.sin(2 * np.pi * 2000 * np.arange(8000) / CLIP_RATE)
    levels = spectrogram_levels_db(np.concatenate([0 * tone, tone]), 600)
    image = np.asarray(Image.open(io.BytesIO(spectrogram_image(levels, levels.max()))))
    height, width = image.shape
    assert image[:, 3 * width // 4].argmin() / height == pytest.approx(1 - 2000 / 8000, abs=0.01)
    assert image[:, : 2 * width // 5].min() > 250
