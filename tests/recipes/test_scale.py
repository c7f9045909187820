import pytest
from common.hosts import can_make_hosts

pytestmark = pytest.mark.usefixtures("whisper")


def test_one_long_stereo_file_is_labelled_as_well_as_its_utterances(data, quick_recipe):
    runs, *_ = quick_recipe("scale", "--data", data("arctic-slt"))
    fewer, more, one_file = (float(row["PER (%)"]) for row in runs if row["PER (%)"])
    # Ten labelled utterances give about 25, and with MFCCs 48.
    assert max(fewer, more) < 35
    assert one_file < fewer + 6


@pytest.mark.skipif(not can_make_hosts(), reason="needs root and iproute2 on Linux")
def test_a_cluster_that_loses_a_host_writes_the_same_table(data, quick_recipe):
    pytest.importorskip("distributed", reason="needs the dask extra")
    [[row]] = quick_recipe("several_hosts", "--data", data("mboshi").parent)
    assert row["Worker killed at (s)"] != "never"
    assert (row["Identical tables"], row["Tables that differ"]) == ("segments.csv", "none")
