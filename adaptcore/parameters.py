"""scikit-learn's parameter protocol, so that its `clone` and `Pipeline` accept our transformers."""

import inspect
from typing import Any, Self


class Transformer:
    _given: dict[str, Any]

    def __new__(cls, *args: Any, **keywords: Any) -> Self:
        self = super().__new__(cls)
        given = inspect.signature(cls.__init__).bind(self, *args, **keywords) if args else None
        self._given = {name: value for name, value in given.arguments.items() if name != "self"} if given else keywords
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        _, *declared = inspect.signature(type(self).__init__).parameters.values()
        return {one.name: self._given.get(one.name, one.default) for one in declared}

    def set_params(self, **changes: Any) -> Self:
        """Anything that was fitted is dropped."""
        self.__dict__ = vars(type(self)(**self._given | changes))
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags  # only scikit-learn calls this

        return Tags(None, TargetTags(required=False), TransformerTags())
