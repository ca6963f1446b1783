"""Two small made-up tables, and what other programs compute from them. Each entry names its program."""

import json
from pathlib import Path

import pandas as pd

FOLDER = Path(__file__).parent
PEERS = {name: case["values"] for name, case in json.loads((FOLDER / "peers.json").read_text()).items()}


def table(name):
    """The training rows and the new rows."""
    frame = pd.read_csv(FOLDER / f"{name}.csv")
    is_training = frame.pop("set") == "train"
    return frame[is_training], frame[~is_training]
