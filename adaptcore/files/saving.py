"""Saving a run's files into a folder: all of them or none, and with nothing left of an earlier run."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from adaptcore.core.errors import InputError

# Each file that the last run wrote, with its SHA-256. A file is ours only while it still matches.
RECORD = ".adaptcore.json"


def save(files: Mapping[str, bytes], folder: Path, force: bool, inputs: Sequence[Path] = ()) -> None:
    """Without `force`, refuses to replace or remove anything. It never does either to `inputs`."""
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    try:
        new = {name: data for name, data in files.items() if _digest(folder / name) != digests[name]}
        replaced = [name for name in new if os.path.lexists(folder / name)]
        stale = [name for name in _ours(folder) if name not in files and not _among(folder / name, inputs)]
        for path in (folder / name for name in replaced):
            if path.is_dir() or _among(path, inputs):
                raise InputError(f"{path} is a folder or an input, and would be replaced. Choose another folder.")
        if not force and (replaced or stale):
            raise InputError(f"{folder / (replaced + stale)[0]} exists already. Choose another folder, or add --force.")
        _swap(new | {RECORD: json.dumps(digests, indent=1).encode()}, stale, folder)
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}. No file in it was changed.") from None


def _digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _among(path: Path, others: Iterable[Path]) -> bool:
    return path.resolve() in (other.resolve() for other in others)


def _ours(folder: Path) -> list[str]:
    try:
        recorded = dict(json.loads((folder / RECORD).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return []
    inside = (name for name in recorded if (folder / name).resolve().is_relative_to(folder.resolve()))
    return [name for name in inside if _digest(folder / name) == recorded[name] is not None]


def _swap(new: Mapping[str, bytes], stale: Sequence[str], folder: Path) -> None:
    """Everything is written in full before the first rename, and the renames are undone if one fails."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".adaptcore-", dir=folder, ignore_cleanup_errors=True) as scratch:
        moves = []
        for i, name in enumerate([*stale, *new]):
            if os.path.lexists(folder / name):
                moves.append((folder / name, Path(scratch, f"old-{i}")))
            if name in new:
                _write(Path(scratch, f"new-{i}"), new[name])
                moves.append((Path(scratch, f"new-{i}"), folder / name))
        _move_all(moves)
    for name in stale:
        for emptied in Path(name).parents[:-1]:
            with suppress(OSError):  # something else is in it
                (folder / emptied).rmdir()


def _write(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())  # some disks admit only now that they are full


def _move_all(moves: Sequence[tuple[Path, Path]]) -> None:
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            target.parent.mkdir(parents=True, exist_ok=True)
            os.replace(source, target)
    except BaseException:  # Ctrl-C too
        for source, target in reversed(begun):
            if not os.path.lexists(source):
                os.replace(target, source)
        raise
