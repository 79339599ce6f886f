"""The command's terminal: progress, messages in any encoding, and Ctrl-C."""

import codecs
import io
import os
import signal
import sys
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

STOPPED = "Stopped."

_LINE = 66  # characters of the progress line, which the next message must cover
_PLAIN = {"−": "-", "–": "-", "×": "x", "≈": "~", "≤": "<=", "≥": ">=", "→": "->", "±": "+-", "∞": "inf", "λ": "lambda"}


class Progress:
    """One line that rewrites itself on a terminal; a line for each stage in a log."""

    stage = ""

    def __call__(self, fraction: float, stage: str) -> None:
        line = f"{fraction:4.0%} {stage}"
        if sys.stderr.isatty():
            print(line[:_LINE].ljust(_LINE), end="\r", file=sys.stderr)
        elif stage != self.stage:
            print(line, file=sys.stderr)
        self.stage = stage


def say(text: str) -> None:
    _clear_progress()
    print(text)


def complain(text: str) -> None:
    _clear_progress()
    print(f"adaptcore: {text}", file=sys.stderr, flush=True)


def _clear_progress() -> None:
    if sys.stderr.isatty():
        print("\r" + " " * _LINE, end="\r", file=sys.stderr, flush=True)


def spell_what_cannot_be_shown() -> None:
    """cp1252, which a Windows pipe has, holds neither η nor a minus sign."""
    codecs.register_error("spell", _spell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spell")


def _spell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_in_ascii, error.object[error.start : error.end])), error.end


def _in_ascii(character: str) -> str:
    base = unicodedata.normalize("NFKD", character)  # ₀ becomes 0, and é an e with its accent apart
    name = unicodedata.name(base[0], "")
    if base[0] in _PLAIN:
        return _PLAIN[base[0]]
    return name.split()[-1].lower() if name.startswith("GREEK") else base.encode("ascii", "ignore").decode() or "?"


@contextmanager
def quitting_at_once(code: int) -> Iterator[None]:
    """For work that writes nothing. A KeyboardInterrupt would wait for threads, and libraries print or swallow it."""

    def quit_now(*_: object) -> None:
        os.write(2, f"\nadaptcore: {STOPPED}\n".encode())  # print is not safe within another print
        os._exit(code)

    if threading.current_thread() is not threading.main_thread():  # only that one can set a handler
        yield
        return
    before = signal.signal(signal.SIGINT, quit_now)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
