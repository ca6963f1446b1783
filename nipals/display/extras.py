"""Optional libraries, imported when a feature needs them."""

import importlib
from types import ModuleType

_DISTRIBUTIONS = {"sklearn": "scikit-learn"}


def require(module: str, feature: str) -> ModuleType:
    """Import `module`, or say how to install it."""
    top = module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != top:
            raise
        name = _DISTRIBUTIONS.get(top, top)
        raise ModuleNotFoundError(f"{feature} needs {name}: pip install {name}", name=top) from None
