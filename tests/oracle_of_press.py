"""Held-out errors at 50 digits. Like oracle.py, it shares no code with the package.

Arrays hold `Decimal`, which is quick enough to refit every fold of every case."""

from decimal import Decimal, localcontext

import numpy as np

exact = np.vectorize(Decimal, otypes=[object])


def _leading_left(S):
    """By squaring S′S until only its leading eigenvector is left."""
    power = S.T @ S
    for _ in range(30):
        power = power @ power
        power /= abs(power).max()
    return S @ power[:, power.diagonal().argmax()]


def _step(E, F):
    """w, and the loadings of E and F on Ew."""
    w = _leading_left(E.T @ F)
    t = E @ w
    return w, t @ E / (t @ t), t @ F / (t @ t)


def _deflated(E, F, w, p, c):
    return E - np.outer(E @ w, p), F - np.outer(E @ w, c)


def _moments(table):
    mean = table.sum(axis=0) / len(table)
    return mean, np.sqrt(((table - mean) ** 2).sum(axis=0) / (len(table) - 1))


def press(X, Y, n_components, refit, folds=None):
    """A×m, of PLS on z-scores, in Y's units. Row i is in fold i mod `folds`; by default each is alone."""
    with localcontext(prec=50):
        X, Y = exact(X), exact(Y)
        fold_of = np.arange(len(X)) % (folds or len(X))
        errors = _stepwise_errors if refit == "stepwise" else _refitted_errors
        held_out = [fold_of == fold for fold in range(fold_of.max() + 1)]
        return sum(
            (np.array(fold) ** 2).sum(axis=1) for fold in errors(X, Y, n_components, held_out, refit)
        ).astype(float)


def _refitted_errors(X, Y, n_components, held_out, refit):
    """For each fold, and each number of components: the errors of its rows."""
    overall = _moments(X)[1], _moments(Y)[1]
    for out in held_out:
        (x_mean, x_sd), (y_mean, y_sd) = _moments(X[~out]), _moments(Y[~out])
        x_sd, y_sd = (x_sd, y_sd) if refit == "rescaled" else overall
        E, F, errors = (X - x_mean) / x_sd, (Y - y_mean) / y_sd, []
        for _ in range(n_components):
            E, F = _deflated(E, F, *_step(E[~out], F[~out]))
            errors.append(F[out] * y_sd)
        yield errors


def _stepwise_errors(X, Y, n_components, held_out, _):
    (x_mean, x_sd), (y_mean, y_sd) = _moments(X), _moments(Y)
    residuals = [((X - x_mean) / x_sd, (Y - y_mean) / y_sd)]
    while len(residuals) < n_components:
        residuals.append(_deflated(*residuals[-1], *_step(*residuals[-1])))
    for out in held_out:
        yield [_deflated(E[out], F[out], *_step(E[~out], F[~out]))[1] * y_sd for E, F in residuals]
