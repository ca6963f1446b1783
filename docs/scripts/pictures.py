"""Redraws the tutorial's pictures. Run: python docs/scripts/pictures.py"""

from pathlib import Path

import nipals

DOCS = Path(__file__).parents[1]


def main():
    X, y = nipals.read_table(DOCS / "cars.csv", y="MPG")
    curve = nipals.plot(nipals.cross_validate(X, y), ["errors"])
    curve.savefig(DOCS / "pictures/cars-components.png")
    model = nipals.plot(nipals.fit(X, y), ["held_out_1", "intervals_1"])
    model.savefig(DOCS / "pictures/cars-model.png")


if __name__ == "__main__":
    main()
