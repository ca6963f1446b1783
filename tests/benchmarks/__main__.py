"""All benchmarks, or those named: `python -m tests.benchmarks [NAME ...]`. They need the peers extra."""

import importlib
import platform
import sys

import numpy as np
from threadpoolctl import threadpool_info

NAMES = (
    "fitting",
    "missing",
    "validation",
    "permutation",
    "correlation",
    "workbook",
    "reading",
    "comparison",
    "conformance",
    "hand",
    "finder",
    "self_check",
    "scaling",
)

blas = threadpool_info()[0]
print(
    f"Python {platform.python_version()}, numpy {np.__version__}, {blas['internal_api']} {blas['version']}",
    end="",
)
print(f" ({blas.get('architecture')}, {blas['num_threads']} threads)")
for name in sys.argv[1:] or NAMES:
    importlib.import_module(f"tests.benchmarks.{name}").run()
