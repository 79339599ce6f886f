"""The layout and behaviour that every experiment's page shares."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from adaptcore import catalog
from adaptcore.core.errors import InputError
from adaptcore.lab import charts
from adaptcore.lab.settings import BaseSettings, write
from adaptcore.lab.study import Result
from adaptcore.ui import board, chrome, frames, sharing, visits
from adaptcore.ui.controls import Controls, dragged


class Workbench:
    """Controls go in `side`; `show` then fills the rest of the page."""

    def __init__(self, page: str, title: str, invitation: str) -> None:
        self.experiment = catalog.EXPERIMENTS[page]
        self.controls = Controls(self.experiment.settings)
        self.problems = [f"Part of this link was refused: {problem}" for problem in self.controls.open_address()]
        self.problems += st.session_state.pop("problems", [])
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.title(title, width="content")
            st.markdown(invitation, width="content")
        self.side, main = st.container(key="bench").columns([1, 3.3], gap="medium")
        self.toolbar = main.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        self.notices, self.stage, self.below = main.container(), main.container(), main.container()

    def change(self, action: Callable[[Any], BaseSettings]) -> None:
        """For a callback: replace the settings by what `action` makes of them."""
        try:
            with chrome.working("change"):
                self.controls.set(action(self.controls.read()).values())
        except InputError as error:
            st.session_state["problems"] = [str(error)]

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
        """Compute and draw the result. `rule` is LaTeX, and `symbols` explains each symbol in a line."""
        with self.toolbar:
            if "view" in self.controls.specs:
                self.controls.show("view")
            st.space("stretch")
            with st.popover("Rule"):
                st.latex(rule)
                st.markdown("\n".join(f"- **{symbol}** {meaning}" for symbol, meaning in symbols.items()))
            share, pin = st.popover("Share", key="share", on_change="rerun"), st.container(width="content")
            st.button("Reset", on_click=self._reset, help="Back to the defaults.")
        with self.notices:
            for problem in self.problems:
                chrome.notice(problem)

        visit, settings, result = visits.current(), None, None

        def run(wanted: BaseSettings) -> Result:
            """A drag's last result is usually the one that the next script run asks for."""
            return visit.remember("result", (wanted, *uploads), partial(catalog.run, wanted, uploads))

        try:
            settings = self.controls.read()
            self.controls.write_address(settings)
            self._announce(settings, uploads)
            with chrome.working(settings.page):
                result = run(settings)
                pinned = self._pinned(settings, uploads)
            first = _frame(result, 1.0, pinned)
        except InputError as error:
            first, pinned = frames.refusal(error), None
        sliders = self.controls.sliders

        def make_frame(moved: Mapping[str, float], playhead: float) -> frames.Frame:
            if settings is None or not moved:
                return first if result is None or playhead == 1 else _frame(result, playhead, pinned)
            full = dragged(settings, sliders, moved)
            draft = full.draft(moved)
            remark = "" if draft == full else f"Preview with {draft.values()['trials']} trials; let go for all. "
            return _frame(run(draft), playhead, pinned, remark)

        with self.stage:
            board.show(
                self.controls.key("board"),
                make_frame,
                sliders,
                lambda picked: self.change(lambda now: now.but(**picked)),
            )
        with pin:
            self._pin_button(result)
        if share.open:
            with share:
                sharing.show(result)
        return result

    def _announce(self, settings: BaseSettings, uploads: Sequence[Any]) -> None:
        if lesson := self.experiment.lessons_by_settings.get(settings):
            with self.notices:
                chrome.notice(f"{lesson.question} {lesson.notice}", warning=False)
        if settings.needs_uploads and not uploads:
            raise InputError(
                "These settings are for your own files, which are never part of a link. Upload them to see the result."
            )

    def _pinned(self, settings: BaseSettings, uploads: Sequence[Any]) -> Result | None:
        """The pinned settings' result, in the present view."""
        pinned = st.session_state.get(self.controls.key("pinned"))
        if pinned is None or (pinned.needs_uploads and not uploads):
            return None
        now = settings.values()
        try:
            pinned = pinned.but(view=now["view"]) if "view" in now else pinned
            result = visits.current().remember("pinned", (pinned, *uploads), partial(catalog.run, pinned, uploads))
        except InputError:
            self.below.caption("The pinned settings cannot be shown here.")
            return None
        changed = ", ".join(f"{name} = {write(value)}" for name, value in pinned.values().items() if value != now[name])
        self.below.caption(f"Pinned, and dashed: {changed or 'these same settings'}.")
        return result

    def _pin_button(self, result: Result | None) -> None:
        key = self.controls.key("pinned")
        if key in st.session_state:
            st.button("Unpin", type="primary", on_click=st.session_state.pop, args=(key, None))
        else:
            hint = "Keep these curves, to compare with the next setting."
            st.button("Pin", on_click=self._pin, disabled=not result, help=hint)

    def _pin(self) -> None:
        """The controls as they are now: a slider may have moved since the button was drawn."""
        with suppress(InputError):  # the run that follows names the cause
            st.session_state[self.controls.key("pinned")] = self.controls.read()

    def _reset(self) -> None:
        self.controls.set(self.experiment.settings().values())
        st.session_state.pop(self.controls.key("pinned"), None)


def _frame(result: Result, playhead: float, pinned: Result | None, remark: str = "") -> frames.Frame:
    drawn = catalog.board(result, playhead)
    drawn = charts.with_pinned(drawn, catalog.board(pinned)) if pinned else drawn
    return frames.of(drawn, remark + result.summary, result.ok)
