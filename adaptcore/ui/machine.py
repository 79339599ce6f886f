"""What this process may take of its computer, what it does take, and giving the rest back."""

import ctypes
import gc
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

GB = 2**30
M_ARENA_MAX = -8  # from glibc's malloc.h
OPEN_FILES = 10_000  # a visitor takes about seven, and macOS allows 256 unless asked; 10,240 is its most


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


def use_one_heap() -> None:
    """glibc gives threads heaps of their own, and never returns the free end of those."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < soft < OPEN_FILES:  # on Linux, no limit is -1
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 < hard < OPEN_FILES else OPEN_FILES, hard))
