def test_the_prior_and_the_text_draft_most_of_mboshis_phones(quick_recipe, data, whisper):
    [[row]] = quick_recipe("protocol_w", "--data", data("mboshi").parent)
    assert float(row["phones"]) < 40
    assert float(row["words"]) < 90


def test_learning_a_saved_model_and_the_encoder_are_each_timed(quick_recipe, data, whisper):
    [rows] = quick_recipe("transcribe_speed", "--data", data("mboshi").parent)
    assert [row["Run"].split()[0] for row in rows] == ["Learning", "`--model`", "`--model`", "The"]
    assert all(float(row["Processor time (s)"]) > 0 for row in rows)
