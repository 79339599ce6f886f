from types import SimpleNamespace

import pytest

from adaptcore.ui import visits


class Runtime:
    """Stands in for Streamlit's runtime and for the clock."""

    def __init__(self):
        self.now, self.connected, self.closed = 0.0, set(), []
        self.is_active_session, self.close_session = self.connected.__contains__, self.closed.append
        self.media_file_mgr = SimpleNamespace(remove_orphaned_files=lambda: None)

    def get_client(self, name):
        return SimpleNamespace(client_context=SimpleNamespace(headers=[("sec-websocket-key", f"{name}'s socket")]))

    def arrive(self, name, files=1):
        self.connected.add(name)
        visits._visits[name] = visits.Visit(name, name, self.now, uploads={"": SimpleNamespace(held=[0] * files)})

    def wait(self, seconds):
        self.now += seconds
        visits.release_departed()


@pytest.fixture
def runtime(monkeypatch):
    made = Runtime()
    monkeypatch.setattr(visits.Runtime, "instance", lambda: made)
    monkeypatch.setattr(visits, "time", SimpleNamespace(monotonic=lambda: made.now))
    monkeypatch.setattr(visits, "_visits", {})
    return made


def test_a_closed_tab_is_released_soon_and_a_sleeping_one_after_a_quarter_of_an_hour(runtime):
    for name in ("stays", "sleeps", "closes"):
        runtime.arrive(name)
    visits.note_closed("closes's socket")
    runtime.connected -= {"sleeps", "closes"}
    runtime.wait(30)
    assert runtime.closed == ["closes"]
    runtime.wait(15 * 60 - 30)
    assert runtime.closed == ["closes"]
    runtime.wait(2 * 60)
    assert runtime.closed == ["closes", "sleeps"]
    assert list(visits._visits) == ["stays"]


def test_room_is_made_from_those_with_files_who_have_been_away_longest(runtime):
    for name, files in {"stays": 1, "late": 1, "early": 1, "empty-handed": 0}.items():
        runtime.arrive(name, files)
    for name in ("empty-handed", "early", "late"):
        runtime.connected.remove(name)
        runtime.wait(60)
    while visits.release_one_absent():
        pass
    assert runtime.closed == ["early", "late"]


def test_a_tab_whose_session_streamlit_has_dropped_gets_its_own_uploads_back(runtime, monkeypatch):
    def connect(protocols):
        page = SimpleNamespace(session_state={}, context=SimpleNamespace(headers={"Sec-WebSocket-Protocol": protocols}))
        monkeypatch.setattr(visits, "st", page)
        visit = visits.current()
        return bool(visit.uploads), visit.follows_lost_visit

    monkeypatch.setattr(visits, "get_script_run_ctx", lambda: SimpleNamespace(session_id="new"))
    runtime.arrive("old")
    assert connect("streamlit, xsrf") == (False, False)
    assert connect("streamlit, xsrf, unknown") == (False, True)
    assert connect("streamlit, xsrf, old") == (True, False)
