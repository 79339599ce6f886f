"""scikit-learn's parameter protocol, so that its `clone` and `Pipeline` accept our transformers."""

import inspect
from typing import Any, Self


class Transformer:
    _given: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *args: Any, **keywords: Any) -> Self:
        self = super().__new__(cls)
        self._given = args, keywords
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        args, keywords = self._given
        bound = inspect.signature(self.__init__).bind(*args, **keywords)  # type: ignore[misc]
        bound.apply_defaults()
        return bound.arguments

    def set_params(self, **changes: Any) -> Self:
        """Anything that was fitted is dropped."""
        self.__dict__ = vars(type(self)(**self.get_params() | changes))
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags  # only scikit-learn calls this

        return Tags(None, TargetTags(required=False), TransformerTags())
