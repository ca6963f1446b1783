"""Other programs: the convention in which each prints a method's components, and what it calls them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nipals.base.errors import InputError
from nipals.base.stored import Stored
from nipals.core.conventions import CONVENTIONS
from nipals.core.method import Method
from nipals.core.quantities import matrix_name


@dataclass(frozen=True)
class Program(Stored):
    title: str
    convention: str
    fields: Mapping[str, str]  # our letter and their name
    calls: Mapping[object, str] = field(default_factory=dict)  # for each `scale`, the call that does the same
    largest_weight_positive: bool = False


def _scikit_learn(convention: str, fields: Mapping[str, str], calls: Mapping[object, str]) -> Program:
    return Program("scikit-learn", convention, fields, calls, largest_weight_positive=True)


def _r_calls(function: str, options: str = "") -> dict[object, str]:
    return {
        True: f"{function}(scale(Y) ~ X, scale = TRUE{options})",
        "x": f"{function}(Y ~ X, scale = TRUE{options})",
        False: f"{function}(Y ~ X{options})",
    }


_R_FIELDS = dict(T="scores", P="loadings", C="Yloadings", U="Yscores", R="projection")

# By program, then by method. The first method is the program's usual one.
PROGRAMS = {
    "sklearn": {
        "pls": _scikit_learn(
            "wold",
            dict(
                W="x_weights_",
                T="x_scores_",
                P="x_loadings_",
                C="y_loadings_",
                U="y_scores_",
                R="x_rotations_",
            ),
            {True: "PLSRegression(scale=True)", False: "PLSRegression(scale=False)"},
        ),
        "canonical": _scikit_learn(
            "mixomics",
            dict(W="x_weights_", P="x_loadings_", C="y_weights_", Q="y_loadings_", R="x_rotations_"),
            {True: "PLSCanonical(scale=True)", False: "PLSCanonical(scale=False)"},
        ),
        "pca": _scikit_learn("wold", dict(W="components_.T", T="transform(X)"), {False: "PCA()"}),
    },
    "r-pls": {
        "pls": Program("R's pls", "wold", dict(W="loading.weights") | _R_FIELDS, _r_calls("plsr")),
        "simpls": Program("R's pls", "dejong", _R_FIELDS, _r_calls("plsr", ', method = "simpls"')),
        "pcr": Program("R's pls", "wold", {key: _R_FIELDS[key] for key in "TPCR"}, _r_calls("pcr")),
    },
    "matlab": {
        "simpls": Program(
            "MATLAB and Octave",
            "dejong",
            dict(W="stats.W", T="XS", P="XL", C="YL", U="YS"),
            {False: "plsregress(X, Y, ncomp)"},
        ),
    },
    "mixomics": {
        "pls": Program(
            "mixOmics",
            "mixomics",
            dict(W="loadings$X", T="variates$X", P="mat.c", C="loadings$Y", U="variates$Y"),
            {True: "pls(X, Y)", False: "pls(X, Y, scale = FALSE)"},
        ),
    },
    "geladi": {
        "pls": Program("Geladi and Kowalski", "geladi", dict(W="w", T="t", P="p", C="q", U="u", b="b"))
    },
}
_ALIASES = {
    "scikit-learn": "sklearn",
    "r": "r-pls",
    "pls": "r-pls",
    "octave": "matlab",
    "simca": "wold",
    "geladi-kowalski": "geladi",
    "de-jong": "dejong",
}
NAMES = tuple(dict.fromkeys([*CONVENTIONS, *PROGRAMS]))  # what `convention` may be, anywhere


def known_name(name: object) -> str:
    """The entry of `NAMES` that `name` stands for."""
    key = str(name).lower().replace("_", "-").replace(" ", "-")
    key = _ALIASES.get(key, key)
    if key not in NAMES:
        raise InputError(f"there is no convention {name!r}; choose from {', '.join(NAMES)}")
    return key


def usual_method(name: object) -> str | None:
    """The method that a convention's name implies, if it can only be one."""
    key = known_name(name)
    if key in CONVENTIONS:
        recipe_of = CONVENTIONS[key].recipe_of
        return recipe_of.name if recipe_of else None
    return next(iter(PROGRAMS[key])) if len(PROGRAMS[key]) == 1 else None


def convention_name(name: object, method: str | None = None) -> str:
    """The convention behind any of `NAMES`. A program may have another one for each method."""
    key = known_name(name)
    if key in CONVENTIONS:
        return key
    usual = next(iter(PROGRAMS[key].values()))
    return PROGRAMS[key].get(method or "", usual).convention


def find_program(name: object, method: Method) -> Program:
    """How `name` prints `method`. A bare convention keeps our letters."""
    key = known_name(name)
    if method.name in PROGRAMS.get(key, {}):
        return PROGRAMS[key][method.name]
    if key not in CONVENTIONS:
        raise InputError(
            f"the field names of {key!r} are for {', '.join(PROGRAMS[key])}, and do not apply to "
            f"{method.title}; for its lengths alone, use convention {convention_name(key)!r}"
        )
    letters = [matrix_name(letter) for letter in method.vectors if letter != "v"]
    return Program(
        CONVENTIONS[key].title.partition(" (")[0], key, {letter: letter for letter in [*letters, "R"]}
    )
