import math

import numpy as np
import pytest

import fetaflow as ff
from fetaflow.likelihood.replays import weights_and_totals
from fetaflow.models.parser import parse_formula


@pytest.mark.slow
def test_running_totals_equal_fresh_sums_after_ten_million_links():
    history = ff.grow("degree**1.05", nodes=2_500_000, outer={"new": 3, "inner": 1}, seed=0)
    choices = ff.extract_choices(history)
    _, totals = weights_and_totals(choices, "inner", parse_formula("degree**2.7").terms[0])
    hubs = choices.sets["inner"].chooser_degree[0, -2000:]
    for column in (-1, hubs.argmax() - len(hubs)):
        before = history.head(choices.sets["inner"].rows[column])
        chooser, weights = history.source[len(before)], before.degrees() ** 2.7
        assert totals[0, column] == pytest.approx(math.fsum(weights), rel=1e-9)
        weights[
            np.r_[chooser, before.target[before.source == chooser], before.source[before.target == chooser]]
        ] = 0
        assert totals[2, column] == pytest.approx(math.fsum(weights), rel=1e-9)
