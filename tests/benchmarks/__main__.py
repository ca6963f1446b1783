"""All benchmarks, or those named: `python -m tests.benchmarks [NAME ...]`. They need the peers extra."""

import importlib
import os
import platform
import sys

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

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
    "commands",
    "scaling",
)

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["RAYON_NUM_THREADS"] = "1"  # for peers and commands to come
threadpool_limits(1)
blas = threadpool_info()[0]
print(
    f"Python {platform.python_version()}, numpy {np.__version__}, {blas['internal_api']} {blas['version']}",
    end="",
)
print(f" ({blas.get('architecture')}, {blas['num_threads']} threads)")
for name in sys.argv[1:] or NAMES:
    importlib.import_module(f"tests.benchmarks.{name}").run()
    sys.stdout.flush()
