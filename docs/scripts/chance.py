"""How often pure noise is called a finding. Run: python docs/scripts/chance.py [DATA SETS]"""

import sys

import numpy as np
from tabulate import tabulate

import nipals

SHUFFLES = 99


def classes(*sizes):
    return np.repeat(list("abc")[: len(sizes)], sizes)


def replicates(rng):
    """Twelve samples, each measured three times."""
    sample = np.arange(36) // 3
    X = rng.normal(size=(12, 100))[sample] + 0.3 * rng.normal(size=(36, 100))
    return X, rng.normal(size=12)[sample], sample


CASES = {
    "100×10, one response": lambda rng: (rng.normal(size=(100, 10)), rng.normal(size=100), None),
    "30×200, three responses": lambda rng: (rng.normal(size=(30, 200)), rng.normal(size=(30, 3)), None),
    "36×100, 12 samples in triplicate": replicates,
    "20×200, classes of 10 and 10": lambda rng: (rng.normal(size=(20, 200)), classes(10, 10), None),
    "60×10, classes of 40, 14 and 6": lambda rng: (rng.normal(size=(60, 10)), classes(40, 14, 6), None),
}


def false_alarms(case, sets):
    p_values = []
    for seed in range(sets):
        X, Y, folds = case(np.random.default_rng([1, seed]))
        p_values.append(nipals.permutation_test(X, Y, permutations=SHUFFLES, folds=folds, seed=seed).p_value)
    return np.mean(np.array(p_values) <= 0.05)


def accuracies(sets):
    """For 40 rows of 200 random predictors, in two classes."""
    figures, labels = [], classes(20, 20)
    for seed in range(sets):
        X = np.random.default_rng([2, seed]).normal(size=(40, 200))
        found = nipals.classify(X, labels, seed=seed)
        training, best = np.mean(found.predict(X) == labels), found.accuracy_by_components.max()
        figures.append([training, best, found.balanced_accuracy, found.standing == "better"])
    names = "Training accuracy", "Highest cross-validated", "The headline", "Called better than guessing"
    return zip(names, np.mean(figures, axis=0), strict=True)


if __name__ == "__main__":
    sets = int(sys.argv[1]) if sys.argv[1:] else 200
    print(tabulate(accuracies(sets), floatfmt=".1%"), flush=True)
    for name, case in CASES.items():
        print(f"{name}: p ≤ 0.05 in {false_alarms(case, sets):.1%}", flush=True)
