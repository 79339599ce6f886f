"""A named file's bytes, from a path, an upload or any binary file object."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, TypeGuard

from adaptcore.core.errors import InputError


@dataclass(frozen=True, eq=False)
class File:
    name: str
    data: bytes = field(repr=False)


FileSource = File | str | os.PathLike[str] | BinaryIO


def is_file(source: object) -> TypeGuard[FileSource]:
    return isinstance(source, File | str | os.PathLike) or hasattr(source, "read")


def read_file(source: FileSource, name: str = "The file") -> File:
    """`name` stands in for a file object that has none."""
    if isinstance(source, File):
        file = source
    elif isinstance(source, str | os.PathLike):
        try:
            file = File(Path(source).name, Path(source).read_bytes())
        except OSError as error:
            raise InputError(f"{os.fspath(source)} cannot be read: {error.strerror}.") from None
    elif hasattr(source, "read"):
        if source.seekable():
            source.seek(0)
        file = File(Path(str(getattr(source, "name", name))).name, source.read())
    else:
        raise InputError(f"Expected a path or a binary file, not {type(source).__name__}.")
    if not file.data:
        raise InputError(f"{file.name} is empty.")
    return file
