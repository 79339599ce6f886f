import asyncio
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

from adaptcore import InputError
from adaptcore.files.images import Picture
from adaptcore.mca import experiment, image_experiment
from adaptcore.sparse import experiment as sparse
from adaptcore.ui import streaming, visits
from adaptcore.ui.controls import dragged


def test_uploads_are_freed_once_their_visitor_has_left(monkeypatch, rng):
    connected = {"stays", "leaves"}
    closed = []
    runtime = SimpleNamespace(is_active_session=connected.__contains__, close_session=closed.append)
    monkeypatch.setattr(visits.Runtime, "instance", lambda: runtime)
    monkeypatch.setattr(visits, "_visits", {name: visits.Visit(name) for name in connected})
    picture = Picture(rng.random((32, 32)), "private")
    result = image_experiment.run(image_experiment.Settings(image="upload"), [picture])
    visits.find("leaves").uploads["picture"] = [picture]
    visits.find("leaves").remember("result", picture, lambda kept=result: kept)
    traces = [weakref.ref(picture), weakref.ref(result.blocks)]
    del picture, result

    connected.remove("leaves")
    visits.release_departed()
    assert all(trace() for trace in traces)
    monkeypatch.setattr(visits, "GRACE_SECONDS", -1)
    visits.release_departed()
    assert not any(trace() for trace in traces)
    assert visits.find("stays")
    assert closed == ["leaves"]


@pytest.mark.parametrize("moved", [{"trials": 1000}, {"p": 99}, {"p": "1"}, {"p": np.nan}])
def test_a_drag_can_move_only_the_sliders_on_show_within_their_range(moved):
    with pytest.raises(InputError):
        dragged(experiment.Settings(), {"key": ("p", 1.0)}, moved)


def test_one_visitor_s_slow_frame_does_not_hold_up_the_next(monkeypatch):
    async def two_frames():
        monkeypatch.setattr(streaming, "_turns", asyncio.Semaphore(1))
        order, quick_done = [], asyncio.Event()

        async def slow():
            await quick_done.wait()
            order.append("slow")

        async def quick():
            order.append("quick")
            quick_done.set()

        await asyncio.wait_for(asyncio.gather(streaming._in_turn(slow()), streaming._in_turn(quick())), 60)
        return order

    assert asyncio.run(two_frames()) == ["quick", "slow"]


def test_a_drag_that_needs_new_signals_previews_from_fewer_trials():
    settings = sparse.Settings()
    assert settings.draft(["alpha"]) == settings
    assert settings.draft(["sparsity"]) == settings.but(trials=10)
