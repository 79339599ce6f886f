"""Minor component analysis, independent component analysis and robust sparse filtering."""

from adaptcore.errors import ConvergenceWarning, DivergenceError, InputError
from adaptcore.ica.estimator import FastICA
from adaptcore.ica.separation import separate_images
from adaptcore.images import load_image
from adaptcore.mca.boundary import max_stable_eta
from adaptcore.mca.estimator import MollerMCA
from adaptcore.sparse.estimator import GRKRSL
from adaptcore.sparse.identify import identify_system

__version__ = "1.0.0"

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
