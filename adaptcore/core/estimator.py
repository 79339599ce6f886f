"""scikit-learn's protocol, without its import: a constructor only stores, and `fit` reads the attributes."""

import inspect
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from adaptcore.core import checks
from adaptcore.core.errors import InputError, NotFittedError


class Estimator:
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **changes: Any) -> Self:
        for name in changes:
            checks.one_of("A parameter", name, self.get_params())
        vars(self).update(changes)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        shown = {name: repr(value) for name, value in self.get_params().items()}
        changed = (f"{name}={text}" for name, text in shown.items() if text != repr(defaults[name].default))
        return f"{type(self).__name__}({', '.join(changed)})"


class Transformer(Estimator):
    n_features_in_: int

    def _require_fit(self) -> None:
        if not hasattr(self, "n_features_in_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")

    def _more_rows(self, X: ArrayLike) -> np.ndarray:
        """X, which must have the columns that were fitted."""
        self._require_fit()
        rows = checks.table(X)
        if rows.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {rows.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input: the columns that it was fitted to."
            )
        return checks.finite_array("X", rows, 2)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags  # only scikit-learn calls this

        return Tags(None, TargetTags(required=False), TransformerTags())
