"""How much memory this process may use, how much it does use, and giving the rest back."""

import gc
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

GB = 2**30


def _container_limits(root: Path) -> Iterator[int]:
    """The limits of this process's Linux control groups, version 2 or 1, and of the groups above them."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controller, group = line.split(":", 2)
            if name := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller):
                for folder in (Path(group), *Path(group).parents):
                    with suppress(OSError, ValueError):  # "max" is no limit
                        yield int(Path(f"{root}/sys/fs/cgroup/{controller}/{folder}/{name}").read_text())


def memory_limit(root: Path = Path("/")) -> float:
    """In bytes: the least of the computer's memory, its container's limit and ADAPTCORE_MEMORY_GB."""
    chosen = float(os.environ.get("ADAPTCORE_MEMORY_GB", "inf")) * GB
    return min(psutil.virtual_memory().total, chosen, *_container_limits(root))


def memory_in_use() -> int:
    return psutil.Process().memory_info().rss


def return_memory() -> None:
    """A finished page is a reference cycle, and the C allocator keeps what Python frees."""
    gc.collect()
    if hasattr(psutil, "heap_trim"):  # not with every C library
        psutil.heap_trim()
