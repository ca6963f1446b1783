"""Every method, as its equations. Read this beside Abdi (2003), *Partial least squares (PLS) regression*.

E and F are what is left of X and Y. The `loop` is repeated until w settles, and then `close` takes the
component out. The trace, the worked arithmetic, the workbooks, the hand checker and the conformance kit all
evaluate these lines.
"""

from nipals.core.algebra import Named, inverse, length, regress, slopes, unit, without
from nipals.core.method import Method

from nipals.core.quantities import E, F, M, N, V, b, c, p, q, t, u, w  # isort: skip
from nipals.core.quantities import C, P, R, T, W, X, coef, diag_b, intercept  # isort: skip
from nipals.core.quantities import mean, mean_X, mean_Y, root_sd, sd, sd_X, sd_Y, x  # isort: skip

# E and F start as X and Y, each column centred and divided by its standard deviation.
DEVIATION = x - mean
STANDARDISED = DEVIATION / sd
BY_POWER = {0: DEVIATION, 0.5: DEVIATION / root_sd, 1: STANDARDISED}  # Pareto scaling is the power ½

PLS = Method(
    name="pls",
    title="PLS",
    loop=dict(
        w=unit(E.T @ u),
        t=unit(E @ w),
        c=unit(F.T @ t),
        u=F @ c,
    ),
    close=dict(
        b=t.T @ u,
        p=E.T @ t,
        E=E - t @ p.T,
        F=F - b * t @ c.T,
    ),
    shortcut="covariance",
)

# Principal components regression: the weights ignore Y.
PCR = PLS.but(name="pcr", title="PCR", w=unit(E.T @ t), shortcut="variance")

# Principal component analysis: there is no Y.
PCA = PCR.but(name="pca", title="PCA", c=None, u=None, b=None, F=None)

# de Jong (1993): the weights keep clear of the earlier loadings, of which V is an orthonormal basis.
SIMPLS = PLS.but(
    name="simpls",
    title="SIMPLS",
    w=unit(without(E.T @ u, V)),
    v=unit(without(p, V)),
    shortcut=None,
)

# Wold's mode A for two tables: each is deflated by its own scores, so neither predicts the other.
CANONICAL = PLS.but(
    name="canonical",
    title="Canonical PLS",
    q=F.T @ u / (u.T @ u),
    F=F - u @ q.T,
    shortcut=None,
)

# James and others, *An Introduction to Statistical Learning*: each weight is a slope, not a covariance.
ISLR = PLS.but(
    name="islr",
    title="PLS (ISLR recipe)",
    w=unit(slopes(u, E)),
    one_response=True,
    caution="The ISLR recipe equals NIPALS for the first component only; later ones are another model.",
    shortcut=None,
)

# Trygg and Wold (2002): first take out of X what is orthogonal to y, and then make one step of PLS.
_a = Named("a", unit(E.T @ F))  # the predictive weights, which no orthogonal component changes
_h = Named("h", E.T @ Named("z", E @ _a))  # along their loadings
ORTHOGONAL = PCA.but(name="opls", title="An orthogonal component", w=unit(without(_h, _a)), shortcut=None)
OPLS = PLS.but(name="opls", title="OPLS", earlier=ORTHOGONAL, one_response=True, shortcut=None)

METHODS = {method.name: method for method in (PLS, PCR, SIMPLS, CANONICAL, PCA, ISLR, OPLS)}

# With missing cells each product becomes a regression over the cells that are present, and blanks stay blank.
_OVER_PRESENT = dict(
    t=unit(regress(E, M, w)),
    c=unit(regress(F.T, N.T, t)),
    u=regress(F, N, c),
    b=length(regress(F.T, N.T, t)),  # t′u would no longer be the slope
    p=regress(E.T, M.T, t),
    E=E - (t @ p.T) * M,
    F=F - (b * t @ c.T) * N,
)
SKIPPING = {
    method.name: method.but(
        w=unit(regress(E.T, M.T, fed)),
        **{letter: equation for letter, equation in _OVER_PRESENT.items() if letter in method.equations},
        shortcut=None,
    )
    for method, fed in ((PLS, u), (PCR, t), (PCA, t))
}

# From the components to a prediction, in the data's own units.
SLOPES = R @ (diag_b * C.T)  # these take E₀ to the fitted F₀
REGRESSION = dict(
    R=W @ inverse(P.T @ W),
    coef=SLOPES * sd_Y / sd_X.T,
    intercept=mean_Y - mean_X @ coef,
    fitted=X @ coef + intercept,
)
FITTED_FROM_SCORES = T @ (diag_b * C.T) * sd_Y + mean_Y
