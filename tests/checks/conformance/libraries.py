"""Python libraries as functions for the kit.

They run through the Python adapter, so this file imports nothing from nipals. Each uses the library's
defaults, and returns what its documentation calls by these names.
"""

import numpy as np


def scikit_learn(X, Y, n_components, **options):
    from sklearn.cross_decomposition import PLSRegression

    return PLSRegression(n_components, **options).fit(X, Y)


def scikit_learn_converged(X, Y, n_components):
    return scikit_learn(X, Y, n_components, tol=1e-26, max_iter=10_000)


def ikpls(X, Y, n_components):
    from ikpls.sklearn import PLS

    return PLS(n_components).fit(X, Y)


def pls4all(X, Y, n_components):
    from pls4all.sklearn import PLSRegression

    return PLSRegression(n_components).fit(X, Y)


def open_nipals(X, Y, n_components):
    """It leaves centring to the caller, so this centres, and adds the means back."""
    from open_nipals.nipalsPLS import NipalsPLS

    x_mean, y_mean = np.nanmean(X, axis=0), np.nanmean(Y, axis=0)
    model = NipalsPLS(n_components).fit(X - x_mean, Y - y_mean)
    return {
        "W": model.weights_x,
        "T": model.fit_scores_x,
        "P": model.loadings_x,
        "C": model.loadings_y,
        "U": model.fit_scores_y,
        "coef": model.get_reg_vector(),
        "predict": lambda new: model.predict(new - x_mean) + y_mean,
        "transform": lambda new: model.transform(new - x_mean),
    }


def plskit(X, Y, n_components):
    import plskit

    model = plskit.pls1_fit(X, Y[:, 0], n_components)
    found = {"W": model.W, "T": model.T, "P": model.P, "C": model.Q, "coef": model.beta}
    return found | {"intercept": model.intercept, "predict": lambda new: plskit.pls1_predict(model, new)}


def process_improve(X, Y, n_components):
    import pandas as pd
    from process_improve.multivariate.methods import PLS

    model = PLS(n_components).fit(pd.DataFrame(X), pd.DataFrame(Y))
    return {
        "W": model.x_weights_,
        "T": model.scores_,
        "P": model.x_loadings_,
        "C": model.y_loadings_,
        "U": model.y_scores_,
        "R": model.direct_weights_,
        "coef": model.beta_coefficients_,
        "fitted": model.predictions_,
        "predict": lambda new: model.predict(pd.DataFrame(new)),
        "transform": lambda new: model.transform(pd.DataFrame(new)),
        "vip": model.vip(),
        "explained_y": model.r2_per_component_,
        "hotelling_t2": model.hotellings_t2_,
        "spe": model.spe_.iloc[:, -1],
    }


def mbpls(X, Y, n_components):
    """As one block."""
    from mbpls.mbpls import MBPLS

    _allow_old_keyword()
    model = MBPLS(n_components)
    model.fit([X], Y)
    return {
        "W": model.W_[0],
        "T": model.Ts_,
        "P": model.P_[0],
        "C": model.V_,
        "U": model.U_,
        "predict": lambda new: model.predict([new]),
        "explained_x": model.explained_var_x_,
        "explained_y": model.explained_var_y_,
    }


def _allow_old_keyword():
    """mbpls is older than scikit-learn's renaming of `force_all_finite`."""
    import mbpls.mbpls
    from sklearn.utils.validation import check_array

    def check(array, force_all_finite=True, **options):
        return check_array(array, ensure_all_finite=force_all_finite, **options)

    mbpls.mbpls.check_array = check


def hoggorm(X, Y, n_components):
    import hoggorm

    model = hoggorm.nipalsPLS2(X, Y, numComp=n_components)
    return {
        "W": model.X_loadingWeights(),
        "T": model.X_scores(),
        "P": model.X_loadings(),
        "C": model.Y_loadings(),
        "U": model.Y_scores(),
        "coef": model.regressionCoefficients(n_components),
        "predict": lambda new: model.Y_predict(new, n_components),
        "explained_x": model.X_calExplVar(),
        "explained_y": model.Y_calExplVar(),
    }


def pyphi(X, Y, n_components):
    from pyphi import calc

    model = calc.pls(X, Y, n_components, shush=True)
    names = {"W": "W", "T": "T", "P": "P", "C": "Q", "U": "U", "R": "Ws"}
    names |= {"explained_x": "r2x", "explained_y": "r2y", "hotelling_t2": "T2", "spe": "speX"}
    found = {key: model[name] for key, name in names.items()}
    return found | {"predict": lambda new: calc.pls_pred(new, model)["Yhat"]}
