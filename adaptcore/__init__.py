"""Minor component analysis, independent component analysis and robust sparse filtering."""

from importlib import import_module
from typing import TYPE_CHECKING

from adaptcore.errors import ConvergenceWarning, DivergenceError, InputError

__version__ = "1.1.0"

__all__ = [
    "GRKRSL",
    "ConvergenceWarning",
    "DivergenceError",
    "FastICA",
    "InputError",
    "MollerMCA",
    "identify_system",
    "load_image",
    "max_stable_eta",
    "separate_images",
]

if TYPE_CHECKING:
    from adaptcore.ica.estimator import FastICA
    from adaptcore.ica.separation import separate_images
    from adaptcore.images import load_image
    from adaptcore.mca.boundary import max_stable_eta
    from adaptcore.mca.estimator import MollerMCA
    from adaptcore.sparse.estimator import GRKRSL
    from adaptcore.sparse.identify import identify_system
else:
    # Loaded on first use, so that the app opens its port without waiting for numba.
    _HOMES = {
        "FastICA": "ica.estimator",
        "separate_images": "ica.separation",
        "load_image": "images",
        "max_stable_eta": "mca.boundary",
        "MollerMCA": "mca.estimator",
        "GRKRSL": "sparse.estimator",
        "identify_system": "sparse.identify",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'adaptcore' has no attribute {name!r}")
        return getattr(import_module(f"adaptcore.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_HOMES]
