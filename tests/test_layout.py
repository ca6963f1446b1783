"""The package has no circle of imports, but for those by which a result prints and verifies itself."""

import tomllib
from graphlib import TopologicalSorter

import pytest

from tests.support import ROOT

grimp = pytest.importorskip("grimp")


def test_no_circle_of_imports():
    contract = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"][
        "contracts"
    ][0]
    allowed = {tuple(line.split(" -> ")) for line in contract["ignored_imports"]}
    graph = grimp.build_graph("nipals", cache_dir=None)
    imports = {
        module: {
            other
            for other in graph.find_modules_directly_imported_by(module)
            if (module, other) not in allowed
        }
        for module in graph.modules
    }
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)
