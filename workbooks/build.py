"""Rebuild the reference workbooks: `python workbooks/build.py [FOLDER]`.

Each file in recipes/ has `BOOKS`, a dict from a file name to a function that writes the book to a given path.
"""

import runpy
import sys
from pathlib import Path

HERE = Path(__file__).parent


def books():
    recipes = sorted((HERE / "recipes").glob("*.py"))
    return {name: write for recipe in recipes for name, write in runpy.run_path(str(recipe))["BOOKS"].items()}


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else HERE
    for name, write in books().items():
        write(folder / name)
        print(folder / name)
