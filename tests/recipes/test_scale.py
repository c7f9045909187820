def test_one_long_stereo_file_is_labelled_as_well_as_its_utterances(data, quick_recipe):
    runs, *_ = quick_recipe("scale", "--data", data("arctic-slt"))
    errors = [float(row["PER (%)"]) for row in runs if row["Run"].startswith("label")]
    assert len(errors) == 4
    # Ten labelled utterances give about 48.
    assert max(errors) < min(56, min(errors) + 6)
