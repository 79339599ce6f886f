"""A chapter as a page. Its sliders stay in the browser, so moving one needs no script run."""

from functools import partial
from inspect import cleandoc

import streamlit as st

from adaptcore.lab import links
from adaptcore.lab.caching import shared
from adaptcore.lab.chapter import Chapter, Step
from adaptcore.lab.charts import Board
from adaptcore.lab.settings import BaseSettings
from adaptcore.ui import board, chrome, frames, sliders


def show(chapter: Chapter) -> None:
    with st.container(key="chapter"):
        st.title(chapter.title)
        st.markdown(cleandoc(chapter.opening))
        for number, step in enumerate(chapter.steps, 1):
            st.header(f"{number}. {step.title}")
            st.markdown(cleandoc(step.prose))
            _show_figure(f"{st.session_state['page']}-{number}", step)
            st.markdown(f"**Question.** {step.question}")
            st.expander("Show the answer").markdown(step.answer)
        st.header("Where next")
        st.markdown(cleandoc(chapter.closing))


def _show_figure(group: str, step: Step) -> None:
    settings = step.start
    with st.container(border=True):
        for name, place in zip(step.controls, st.columns(2, gap="large"), strict=False):
            spec, value = settings.spec(name), getattr(settings, name)
            with place:
                if spec.kind == "slider":
                    sliders.show(group, name, spec, value)
                else:
                    options = {"options": spec.options, "format_func": spec.options.__getitem__, "default": value}
                    chosen = st.segmented_control(spec.label, key=f"{group}-{name}", required=True, **options)
                    settings = settings.but(**{name: chosen})
        with chrome.working("chapter"):
            board.show(group, partial(_frame, step, settings))


def _frame(step: Step, settings: BaseSettings, request: board.Request) -> frames.Frame:
    return _draw(step, sliders.dragged(settings, request.moved)) if request.moved else _first_frame(step, settings)


def _draw(step: Step, settings: BaseSettings) -> frames.Frame:
    scene = step.draw(settings)
    frame = frames.of(Board(scene.panels), scene.summary, scene.ok)
    return frames.with_link(frame, f"{step.link} →", links.to_link(scene.full, "."))


_first_frame = shared(64)(_draw)
