"""How often good rows are flagged, and how often intervals miss, at a nominal 5%.

Run it to print the table in judging-a-model.md.
"""

import numpy as np

import nipals
from nipals.analyses.assessment.limits import interval_factor, spe_moments

# Training rows, predictors, true factors, fitted components, and the share of X that is blank.
DESIGNS = {
    "Tall": (100, 10, 3, 3, 0),
    "Small": (20, 10, 3, 3, 0),
    "Wide": (40, 200, 5, 5, 0),
    "Wide, overfitted": (40, 200, 5, 8, 0),
    "Tall, 5% blank": (100, 10, 3, 3, 0.05),
    "Wide, 5% blank": (40, 200, 5, 5, 0.05),
}
COLUMNS = ["T²", "SPE", "Interval", "Training T²", "Training SPE", "Textbook SPE", "Textbook interval"]
NEW_ROWS = 200


def draw(rows, predictors, factors, rng):
    """Rows that mix a few factors, with Gaussian noise in X and in y. Wide rows have broad peaks."""
    scores, patterns = rng.normal(size=(rows, factors)), rng.normal(size=(factors, predictors))
    if predictors > 100:
        distances = np.linspace(0, 1, predictors) - np.linspace(0.1, 0.9, factors)[:, None]
        patterns = 5 * np.exp(-((distances / 0.12) ** 2))
    X = scores @ patterns + 0.5 * rng.normal(size=(rows, predictors))
    return X, scores @ rng.normal(size=factors) + 0.5 * rng.normal(size=rows)


def one_model(n, predictors, factors, components, blank, rng):
    """The rate in each of `COLUMNS`. The textbook's figures come from the training rows' own residuals."""
    X, y = draw(n + NEW_ROWS, predictors, factors, rng)
    X[rng.random(X.shape) < blank] = np.nan
    model = nipals.fit(X[:n], y[:n], components, missing="skip" if blank else "refuse")
    new, training = nipals.assess(model, X[n:], y[n:]), nipals.assess(model)
    errors = abs(new.predicted - new.observed)[:, 0]
    sec = np.sqrt((model.residuals**2).sum() / (n - components - 1))
    flagged = [
        new.hotelling_t2 > new.t2_limit,
        new.spe > new.spe_limit,
        (new.observed < new.lower) | (new.observed > new.upper),
        training.hotelling_t2 > training.t2_limit,
        training.spe > training.spe_limit,
        new.spe > spe_moments(model.spe).limit(0.95),
        errors > interval_factor(n, components, 0.95) * sec * np.sqrt(1 + new.leverage),
    ]
    return [rows.mean() for rows in flagged]


def rates(models=300, seed=0):
    rng = np.random.default_rng(seed)
    return {
        name: np.mean([one_model(*design, rng) for _ in range(models)], axis=0)
        for name, design in DESIGNS.items()
    }


if __name__ == "__main__":
    print("| Data | n×p, A |", " | ".join(COLUMNS), "|")
    print("|---" * (len(COLUMNS) + 2) + "|")
    for name, found in rates().items():
        n, p, _, A, _ = DESIGNS[name]
        print(f"| {name} | {n}×{p}, {A} |", " | ".join(f"{100 * rate:.1f}" for rate in found), "|")
