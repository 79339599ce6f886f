"""The columns in NumPy's and MATLAB's files. Nothing is ever unpickled."""

import io
import math
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from adaptcore.core.errors import InputError
from adaptcore.files import File

NPY_MARK, MAT_MARK = b"\x93NUMPY", b"MATLAB"


def unpacked_size(file: File) -> int:
    """Bytes, as far as the headers tell. A workbook is a ZIP archive too."""
    if file.data.startswith(b"PK"):
        return sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(file.data)).infolist())
    if file.data.startswith(b"MATLAB 5"):
        from scipy.io import whosmat

        return max(len(file.data), 8 * sum(math.prod(shape) for _, shape, _ in whosmat(io.BytesIO(file.data))))
    return len(file.data)


def is_npz(file: File) -> bool:
    return file.data.startswith(b"PK") and zipfile.ZipFile(io.BytesIO(file.data)).namelist()[0].endswith(".npy")


def read(file: File) -> tuple[list[tuple[str, np.ndarray]], list[str]]:
    """Each variable as long as the largest, with a row for each sample; and notes."""
    variables = dict(_numeric(_load(file)))
    if not variables:
        raise InputError(f"{file.name} holds no vector or matrix of real numbers.")
    length = max(max(variables.values(), key=np.size).shape)
    used = {name: array for name, array in variables.items() if max(array.shape) == length}
    notes = [f"Of {file.name}, these variables are used: {', '.join(used)}."] * (len(variables) > 1)
    if any(array.ndim == 2 and len(array) < length for array in used.values()):
        notes.append(f"{file.name} is wider than it is long, so its rows are taken as the columns.")
    upright = {name: (array if len(array) == length else array.T).reshape(length, -1) for name, array in used.items()}
    return [(name if len(used) > 1 else "", array) for name, array in upright.items()], notes


def _load(file: File) -> Mapping[str, Any]:
    if file.data.startswith(b"MATLAB 7.3"):
        raise InputError(f"{file.name} is in MATLAB's format 7.3. Save it with the option -v7.")
    if not file.data.startswith((NPY_MARK, b"PK")):
        from scipy.io import loadmat

        return loadmat(io.BytesIO(file.data), simplify_cells=True)
    try:
        loaded = np.load(io.BytesIO(file.data), allow_pickle=False)
        return {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise InputError(f"{file.name} holds Python objects, which are never loaded. Save plain numbers.") from None


def _numeric(variables: Mapping[str, Any]) -> Iterator[tuple[str, np.ndarray]]:
    """Also from inside structs and records."""
    for name, value in variables.items():
        if isinstance(value, np.ndarray) and value.dtype.names:
            value = {field: value[field] for field in value.dtype.names}
        if isinstance(value, dict):
            yield from _numeric({f"{name}.{key}" if name else key: inner for key, inner in value.items()})
        elif not name.startswith("__") and _is_matrix(value):
            yield name, value.squeeze()


def _is_matrix(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "iuf" and value.size > 1 and value.squeeze().ndim <= 2
