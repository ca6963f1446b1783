"""The generator of the bundled `questionnaires` example. Every answer is simulated; there are no real people.

Two hidden traits, sociability and orderliness, drive both a personality questionnaire (X) and one on working
preferences (Y). `Dreamy`, `Thrifty` and `Mornings` are pure noise. To rewrite the file:

    python tests/questionnaires.py
"""

import numpy as np

from nipals.reading.examples import example_path

GROUPS = {"Sales": (0.9, -0.2), "Finance": (-0.3, 0.8), "Research": (-0.6, -0.6)}  # mean of each trait
ITEMS = {  # loading on each trait: ten items of X, then eight of Y
    "Talkative": (1.0, 0.0),
    "Outgoing": (0.9, 0.1),
    "Energetic": (0.7, 0.0),
    "Reserved": (-0.9, 0.0),
    "Tidy": (0.0, 0.8),
    "Punctual": (0.1, 0.7),
    "Careful": (-0.2, 0.6),
    "Impulsive": (0.3, -0.6),
    "Dreamy": (0.0, 0.0),
    "Thrifty": (0.0, 0.0),
    "Teamwork": (1.0, 0.0),
    "Meetings": (0.8, 0.1),
    "Travel": (0.6, -0.2),
    "Solitude": (-0.9, 0.0),
    "Routine": (-0.1, 0.8),
    "Checklists": (0.0, 0.8),
    "Surprises": (0.2, -0.6),
    "Mornings": (0.0, 0.0),
}


def simulate(per_group=20):
    """The CSV text, with answers from 1 to 5."""
    rng = np.random.RandomState(7)  # numpy never changes this generator's stream
    groups = np.repeat(list(GROUPS), per_group)
    traits = np.array([GROUPS[group] for group in groups]) + rng.normal(0, 0.8, (len(groups), 2))
    opinions = traits @ np.array(list(ITEMS.values())).T + rng.normal(0, 0.75, (len(groups), len(ITEMS)))
    answers = np.clip(np.rint(3 + opinions), 1, 5).astype(int)
    rows = [[f"P{i + 1:02}", group, *map(str, answers[i])] for i, group in enumerate(groups)]
    return "".join(",".join(row) + "\n" for row in [["Person", "Group", *ITEMS], *rows])


if __name__ == "__main__":
    example_path("questionnaires").write_text(simulate(), "utf-8", newline="\n")
