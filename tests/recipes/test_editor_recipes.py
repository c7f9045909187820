from concurrent.futures import ThreadPoolExecutor


def test_correcting_a_text_beats_typing_it(quick_recipe, data, whisper):
    [*_, whole], [estimates] = quick_recipe("correcting_text", "--data", data("mboshi").parent)
    assert float(whole["correcting (%)"]) < float(whole["correcting without them (%)"]) - 5
    assert float(whole["correcting (%)"]) < 70
    assert 40 < float(estimates["last (truth)"].split()[0]) < 90


def test_the_editors_benchmark_times_every_action(quick_recipe, browser):
    # A thread that drives one browser cannot start another Playwright.
    with ThreadPoolExecutor(1) as thread:
        [rows] = thread.submit(quick_recipe, "editor_speed").result()
    assert [row["action"] for row in rows if row["ratio"]] == [
        "jump",
        "drag, from its end",
        "ten nudges",
    ]
    assert all(int(row["ms"]) > 0 for row in rows)
