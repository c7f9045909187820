def test_the_prior_and_the_text_draft_most_of_mboshis_phones(quick_recipe, data, whisper):
    [[row]] = quick_recipe("protocol_w", "--data", data("mboshi").parent)
    assert float(row["phones"]) < 40
    assert float(row["words"]) < 90
