def mean(cell):
    return float(cell.split()[0])


def test_protocol_h(quick_recipe, data):
    data("hillenbrand")
    learners, [command] = quick_recipe("protocol_h")
    accuracy = {row["Learner"]: mean(row["1"]) for row in learners}
    assert accuracy["LapRLS"] > accuracy["Supervised"] + 8 > 75
    assert abs(mean(command["label"]) - mean(command["LapRLS"])) < 1


def test_protocol_s(quick_recipe, data):
    data("hillenbrand")
    [[row]] = quick_recipe("protocol_s")
    assert mean(row["Chosen"]) > mean(row["Random, supervised"]) + 10
    assert float(row["Label saving"].removeprefix("over ")) > 2


def test_suggest_speech(quick_recipe, data):
    data("arctic-slt")
    [[row]] = quick_recipe("suggest_speech")
    errors = {way: mean(cell) for way, cell in row.items() if way != "Corpus"}
    assert errors["Suggested, edges moved"] < min(64, errors["Random phones"] - 1)
