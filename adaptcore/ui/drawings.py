"""What a script run leaves with the board: its result, and a way to make the frames around it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from adaptcore import catalog
from adaptcore.core.errors import InputError
from adaptcore.lab.charts import Board, Panel
from adaptcore.lab.settings import BaseSettings
from adaptcore.lab.study import Result
from adaptcore.ui import frames, pins, sweeping, visits
from adaptcore.ui.board import Request
from adaptcore.ui.sliders import dragged


class Refusal:
    result, details = None, None

    def __init__(self, error: InputError) -> None:
        self._frame = frames.refusal(error)  # not the error, whose traceback holds the uploads

    def frame(self, request: Request) -> frames.Frame:
        return self._frame


class SingleRun:
    """`surroundings` gives all that the page shows of a result outside the board."""

    def __init__(
        self,
        settings: BaseSettings,
        uploads: Sequence[Any],
        pinned: Sequence[pins.Pinned],
        surroundings: Callable[[Result], object],
    ) -> None:
        self._visit, self._uploads, self._pinned = visits.current(), uploads, pinned
        self._surroundings = surroundings
        self.result = self._run(settings)
        self._board = pins.beside(catalog.board(self.result), self.result, pinned)
        self.details: dict[str, Callable[[Any], Any]] = {
            panel.title: panel.detail for panel in self._board.panels if panel.detail
        }

    def _run(self, settings: BaseSettings) -> Result:
        """A drag's last result is usually the one that the next script run asks for."""
        return self._visit.remember("result", (settings, *self._uploads), partial(catalog.run, settings, self._uploads))

    @cached_property
    def _own_surroundings(self) -> object:
        return self._surroundings(self.result)

    def frame(self, request: Request) -> frames.Frame:
        result, board, remark = self.result, self._board, ""
        if request.moved:
            full = dragged(result.settings, request.moved)
            draft = full.draft(request.moved)
            result, remark = self._run(draft), _preview_remark(draft, full)
        if request.moved or request.playhead < 1:
            board = pins.beside(catalog.board(result, request.playhead), result, self._pinned)
        if request.explaining:
            board = _with_explanation(board, catalog.explain(result, request.playhead))
        enough = request.moved and not remark and self._surroundings(result) == self._own_surroundings
        return frames.of(board, remark + result.summary, result.ok) | {"needsNoRun": bool(enough)}


def _preview_remark(draft: BaseSettings, full: BaseSettings) -> str:
    return "" if draft == full else f"Preview with {draft.values()['trials']} trials; let go for all. "


def _with_explanation(board: Board, lines: Sequence[str]) -> Board:
    """The main chart shares its row with the lines."""
    main, *others = board.panels
    beside = [replace(main, width=3), Panel("This update", lines=lines, width=3)]
    return board.with_panels(beside + others) if lines else board


class GrowingSweep:
    details = None

    def __init__(self, settings: Any, uploads: Sequence[Any]) -> None:
        self._visit, self._uploads = visits.current(), uploads
        self.result = sweeping.current(settings, uploads)

    def frame(self, request: Request) -> frames.Frame:
        try:
            full = dragged(self.result.settings, request.moved)
            swept = self.result.axes.keys()  # a move of these needs no new cells, and swept trials cannot be cut
            exact = request.moved.keys() <= swept or "trials" in swept
            draft = full if exact else full.draft(request.moved, self.result.size)
            frame = sweeping.frame(self._visit, draft, self._uploads)
            return frame | {"summary": _preview_remark(draft, full) + frame["summary"]}
        except InputError as error:
            return frames.refusal(error)


Drawing = Refusal | SingleRun | GrowingSweep
