"""The paper experiment, whole, against the reference values."""

import pandas as pd
import pytest
from pipeline.running import snakemake, table

PAPERS_NAMES = {"degree": "model 1", "routeviews_model_2": "model 2", "routeviews_model_3": "model 3"}


@pytest.mark.slow
def test_the_paper_experiment_reproduces_tables_4_and_9(shared_data, tmp_path):
    assert (shared_data / "route_net.txt").exists()  # so nothing is downloaded
    overrides = "overrides=[tie_orders=0, changes=null, growth.replicates=20, growth.points=1]"
    snakemake(tmp_path, "--cores", "2", "--config", "experiment=paper", overrides)
    out, reference = tmp_path / "results/paper", shared_data.parent / "reference"

    scores = table(out, "scores").set_index(["model", "operation"])
    overall = scores.deviance[:, "overall"]
    assert overall[list(PAPERS_NAMES)].tolist() == pytest.approx(
        [1628823.233, 1628172.771, 1621110.700], abs=0.01
    )
    assert overall["fitted"] == pytest.approx(136673.896 + 1483570.481, abs=0.01)

    published = table(out, "published")
    table_4 = published[published.operation.notna()]
    assert len(table_4) == 27
    for row in table_4.itertuples():  # the paper scored about 1% more or fewer choices
        assert scores.loc[(row.model, row.operation), row.measure] == pytest.approx(row.value, rel=0.015)

    expected = pd.read_csv(reference / "routeviews-statistics.csv").set_index(["source", "model"])
    table_9 = published[published.operation.isna()].pivot(index="model", columns="measure", values="value")
    pd.testing.assert_frame_equal(
        table_9.rename(PAPERS_NAMES),
        expected.loc["paper"],
        check_like=True,
        check_dtype=False,
        check_names=False,
    )

    # The reference is a mean of five seeds, and ours of twenty, since five tell the spread too roughly.
    # They differ by under four standard errors, and the reference's rounding.
    grown = table(out, "statistics").replace({"model": PAPERS_NAMES}).groupby("model")[list(expected)]
    measured = expected.loc["measured"]
    allowed = 4 * grown.std().fillna(0) * (1 / 5 + 1 / 20) ** 0.5 + 0.004 * measured.abs()
    assert ((grown.mean() - measured).abs() <= allowed).loc[measured.index].all(axis=None)
