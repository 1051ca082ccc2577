"""What real networks' acts come to, and what their placebos and a coin flip show."""

import numpy as np
import pytest

import fetaflow as ff


@pytest.mark.parametrize(
    ("file", "acts"),
    [
        ("ia-enron-employees.edges", "source"),
        ("out.opsahl-ucsocial", "source"),
        ("route_net.txt", "link"),
        ("soc-sign-bitcoinalpha.csv", "link"),
    ],
)
def test_acts_are_told_from_the_file(shared_data, file, acts):
    assert ff.prepare(ff.read(shared_data / file)).acts == acts


@pytest.mark.slow
def test_a_coin_flipped_for_each_node_is_seldom_significant(shared_data):
    history, significant = ff.prepare(ff.read(shared_data / "out.opsahl-ucsocial")), 0
    model = {"new": "degree", "inner": 'degree * category("coin")'}
    for seed in range(40):
        coin = np.random.default_rng(seed).choice(["heads", "tails"], history.nodes)
        (found,) = ff.fit(history.with_attributes({"coin": coin}), model).parameters.itertuples()
        significant += not found.lower <= 1 <= found.upper
    assert significant <= 6
