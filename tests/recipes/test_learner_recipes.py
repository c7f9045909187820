import pytest


def mean(cell):
    return float(cell.split("±")[0])


def test_protocol_u(quick_recipe, data):
    data("usps")
    (g50c, pairs), defaults = quick_recipe("protocol_u", "--data", data("ssl-splits").parent)
    for learner in "LapRLS", "LapSVM":
        assert mean(g50c[learner]) == pytest.approx(5.4, abs=0.7)  # the dense reference solution
        assert mean(pairs[learner]) < mean(pairs["SVM"]) - 2
        assert mean(defaults[0][learner]) < mean(defaults[0]["Tuned SVM"]) - 1.5


def test_protocol_i(quick_recipe, data):
    fixed, _ = quick_recipe("protocol_i", "--data", data("isolet"))
    assert all(mean(row["LapRLS"]) < mean(row["Ridge"]) - 4 for row in fixed)


def test_missing_benchmarks_say_where_to_get_them(quick_recipe, tmp_path):
    with pytest.raises(SystemExit, match=r"g50c\.mat: no such file.*star_svm"):
        quick_recipe("protocol_u", "--data", tmp_path)


def test_two_moons(quick_recipe):
    [[row]] = quick_recipe("two_moons")
    assert float(row["γ_I = 0"]) > 20
    assert float(row["γ_I = 10000"]) == 0


def test_circle_limits(quick_recipe):
    chain, bounds = quick_recipe("circle_limits")
    assert all(mean(link["800"]) < mean(link["50"]) / 2 for link in chain)
    assert all(float(row["Measured"]) < float(row["Bound"]) for row in bounds)


def test_laplace_beltrami(quick_recipe):
    [(few, many)] = quick_recipe("laplace_beltrami")
    assert mean(many["Mean error (%)"]) < 0.6 * mean(few["Mean error (%)"])


def test_learner_speed(quick_recipe, data):
    (*ours, peer), _ = quick_recipe("learner_speed", "--data", data("arctic-slt"))
    assert all(float(row["Accuracy (%)"]) > float(peer["Accuracy (%)"]) for row in ours)
