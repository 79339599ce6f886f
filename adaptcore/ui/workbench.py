"""The layout and behaviour that every experiment's page shares."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import Any

import streamlit as st

from adaptcore import catalog
from adaptcore.core.errors import InputError
from adaptcore.lab.settings import BaseSettings
from adaptcore.lab.study import Result
from adaptcore.reports import papers
from adaptcore.ui import board, chrome, drawings, pins, sharing, sweeping
from adaptcore.ui.controls import Controls
from adaptcore.ui.sliders import dragged


class Workbench:
    """Controls go in `side`; `show` then fills the rest of the page."""

    def __init__(self, page: str, title: str, invitation: str) -> None:
        self.page, self.experiment = page, catalog.EXPERIMENTS[page]
        self.controls = Controls(self.experiment.settings)
        self.controls.open_address()
        self.result: Result | None = None
        with st.container(horizontal=True, vertical_alignment="bottom", key="heading"):
            st.title(title, width="content")
            st.markdown(invitation, width="content")
        self.side, main = st.container(key="bench").columns([1, 3.3], gap="medium")
        self.toolbar = main.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="toolbar")
        self.notices, self.stage, self.below, self._end = (main.container() for _ in range(4))

    def change(self, action: Callable[[Any], BaseSettings]) -> None:
        """For a callback: replace the settings by what `action` makes of them."""
        try:
            with chrome.working("change"):
                self.controls.set(action(self.controls.read()).values())
        except InputError as error:
            chrome.report(str(error))

    def lessons(self) -> None:
        with st.container(gap=None, key="lessons"):
            st.caption("Lessons")
            for settings, lesson in self.experiment.lessons_by_settings.items():
                values = settings.values()
                st.button(
                    lesson.title, type="tertiary", icon=":material/school:", on_click=self.controls.set, args=(values,)
                )

    def fold(self, title: str, *names: str) -> None:
        """Rarely used controls. They are drawn only while open, because every widget slows every run."""
        folder = st.expander(title, key=self.controls.key(title), on_change="rerun")
        if folder.open:
            with folder:
                self.controls.show(*names)

    def show(self, rule: str, symbols: Mapping[str, str], uploads: Sequence[Any] = ()) -> Result | None:
        """Compute and draw, and return the result unless it is a sweep.

        `rule` is LaTeX, and `symbols` explains each symbol in a line.
        """
        with self.toolbar:
            if "view" in self.controls.specs:
                self.controls.show("view")
            st.space("stretch")
            share = st.popover("Share", key="share", on_change="rerun")
            pin = st.container(width="content")
            st.button("Reset", on_click=self._reset, help="Back to the defaults, without pins.")
            chrome.present_button()
        with self.notices:
            chrome.show_reports()
            if sweeping.wanted(self.controls):
                sweeping.show_controls(self.controls, uploads)

        drawing, settings = self._compute(uploads)
        self.result = drawing.result if isinstance(drawing, drawings.SingleRun) else None
        with self.stage:
            board.show(
                self.page,
                drawing.frame,
                settings=(settings, *uploads),
                taken=self.controls.taken,
                details=drawing.details,
                on_pick=self._pick,
            )
            if self.controls.pins:
                pins.editors(self.controls)
        with pin:
            pins.button(self.controls, uploads, disabled=not self.result)
        with self._end:
            self._explain(rule, symbols)
        if share.open:
            self.controls.consulted.update(self.controls.specs)
            with share:
                sharing.show(drawing.result, self.controls.pins, uploads)
        return self.result

    def downloads(self, primary: bool = False) -> None:
        """A button for each of the result's pictures or sounds, made at the step that is shown when it is pressed."""
        if (result := self.result) is None:
            return
        viewing = board.viewing(self.page)
        with self.below.container(horizontal=True):
            for name in catalog.files(result):
                sharing.download(name, partial(_file, result, viewing, name), primary)

    def _compute(self, uploads: Sequence[Any]) -> tuple[drawings.Drawing, BaseSettings | None]:
        settings = None
        try:
            try:
                settings = self.controls.read()
            finally:
                self.controls.write_address(settings)
            self._announce(settings, uploads)
            with chrome.working(self.page):
                if sweeping.wanted(self.controls):
                    return drawings.GrowingSweep(settings, uploads), settings
                pinned, claim = pins.run(self.controls, settings, uploads), st.session_state.get("claim", "")
                around = partial(_surroundings, self.controls.consulted, claim)
                return drawings.SingleRun(settings, uploads, pinned, around), settings
        except InputError as error:
            return drawings.Refusal(error), settings

    def _announce(self, settings: BaseSettings, uploads: Sequence[Any]) -> None:
        for text in _announcements(settings, st.session_state.get("claim", "")):
            with self.notices:
                chrome.notice(text, warning=False)
        if settings.needs_uploads and not uploads:
            raise InputError(
                "These settings are for your own files, which are never part of a link. Upload them to see the result."
            )

    def _explain(self, rule: str, symbols: Mapping[str, str]) -> None:
        folder = st.expander("The rule, and its symbols", key=self.controls.key("rule"), on_change="rerun")
        if folder.open:
            folder.latex(rule)
            folder.markdown("\n".join(f"- **{symbol}** {meaning}" for symbol, meaning in symbols.items()))
            family = self.experiment.settings.__module__.split(".")[1]
            folder.caption("The paper's update in plain NumPy. The compiled code is tested against it.")
            folder.code(inspect.getsource(import_module(f"adaptcore.core.{family}.equations")), height=420)

    def _pick(self, picked: Mapping[str, float]) -> None:
        choose: Any = sweeping.picked if sweeping.wanted(self.controls) else dragged
        self.change(lambda now: choose(now, picked))

    def _reset(self) -> None:
        self.controls.set(self.experiment.settings().values())
        self.controls.pins.clear()


def _announcements(settings: BaseSettings, claim: str) -> list[str]:
    lesson = catalog.experiment_for(settings).lessons_by_settings.get(settings)
    texts = lesson and f"{lesson.question} {lesson.notice}", papers.announcement(claim, settings)
    return [text for text in texts if text]


def _surroundings(consulted: Collection[str], claim: str, result: Result) -> object:
    layout = {name: value for name, value in result.settings.values().items() if name in consulted}
    return layout, _announcements(result.settings, claim), list(catalog.files(result))


def _file(result: Result, viewing: board.Viewing, name: str) -> bytes:
    return catalog.files(result, viewing.playhead)[name]()
