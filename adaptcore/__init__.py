"""Minor component analysis, independent component analysis and robust sparse filtering."""

from importlib import import_module
from typing import TYPE_CHECKING

from adaptcore.core.errors import ConvergenceWarning, DivergenceError, InputError

__version__ = "2.0.0"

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
    "separate_leaf",
    "sweep",
]

if TYPE_CHECKING:
    from adaptcore.core.ica.estimator import FastICA
    from adaptcore.core.mca.estimator import MollerMCA
    from adaptcore.core.mca.theory import max_stable_eta
    from adaptcore.core.sparse.estimator import GRKRSL
    from adaptcore.files.images import load_image
    from adaptcore.reports.sweeps import sweep
    from adaptcore.tools.echo.identify import identify_system
    from adaptcore.tools.leaves.separation import separate_leaf
    from adaptcore.tools.pictures.separation import separate_images
else:
    # Loaded on first use, so that the app opens its port without waiting for numba.
    _HOMES = {
        "FastICA": "core.ica.estimator",
        "separate_images": "tools.pictures.separation",
        "separate_leaf": "tools.leaves.separation",
        "sweep": "reports.sweeps",
        "load_image": "files.images",
        "max_stable_eta": "core.mca.theory",
        "MollerMCA": "core.mca.estimator",
        "GRKRSL": "core.sparse.estimator",
        "identify_system": "tools.echo.identify",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'adaptcore' has no attribute {name!r}")
        return getattr(import_module(f"adaptcore.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_HOMES]
