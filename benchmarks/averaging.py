"""The faults that the accuracy benchmarks plant, and their table of means over many pools."""

import argparse

import pandas as pd

from raterlens.simulate import Fault

FAULTS = (Fault("severe", 1), Fault("lenient", 2), Fault("erratic", 3), Fault("central", 4))


def print_means(description, designs, figures, digits):
    """`figures` takes a design and a seed, and returns one pool's figures by name."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--pools", type=int, default=20)
    pools = parser.parse_args().pools
    table = {
        name: pd.DataFrame(figures(design, seed) for seed in range(pools)).mean()
        for name, design in designs.items()
    }
    print(pd.DataFrame(table).T.round(digits).to_string())
