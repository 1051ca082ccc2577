"""Compiling every kernel ahead of its first use."""

import fetaflow as ff


def compile_kernels() -> None:
    """Run each kernel once on a toy network, which leaves it in the cache on disk."""
    grown = ff.grow("degree", nodes=20, outer={"new": 2, "inner": 1}, seed=0)
    history = ff.prepare(grown.to_frame(), disconnected="delay")
    ff.evaluate(history, "0.5*triangle + 0.5*common_neighbours")
    ff.summarize(history)
