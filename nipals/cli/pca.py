"""`nipals pca`."""

from argparse import ArgumentParser

from nipals.cli import trace
from nipals.core.methods import PCA

EXAMPLE = "nipals pca --example linnerud -o linnerud-pca.xlsx"

run = trace.run


def add_arguments(parser: ArgumentParser) -> None:
    trace.add_arguments(parser, method=PCA.name)
