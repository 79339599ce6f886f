import asyncio
import json

import pytest
from starlette.websockets import WebSocket
from streamlit import net_util

from adaptcore import InputError
from adaptcore.mca import experiment as mca
from adaptcore.sparse import experiment as sparse
from adaptcore.ui import streaming, visits
from adaptcore.ui.sliders import dragged

GOOD = json.dumps({"token": "secret", "board": "main", "playhead": 0.5})


@pytest.fixture
def talk(monkeypatch):
    """Sends messages to the socket, in this process. Returns its frames and the code with which it closed."""
    visit = visits.Visit("session", "secret", boards={"main": lambda request: f"at {request['playhead']}"})
    monkeypatch.setattr(visits, "_visits", {"secret": visit})
    for lookup in ("get_internal_ip", "get_external_ip"):
        monkeypatch.setattr(net_util, lookup, lambda: None)

    def send_all(*messages, origin="http://lab.test"):
        coming = [
            {"type": "websocket.connect"},
            *({"type": "websocket.receive", "text" if isinstance(m, str) else "bytes": m} for m in messages),
            {"type": "websocket.disconnect", "code": 1001},
        ]
        replies = []

        async def receive():
            return coming.pop(0)

        async def send(message):
            replies.append(message.get("text") or message.get("code"))

        scope = {"type": "websocket", "headers": [(b"host", b"lab.test"), (b"origin", origin.encode())]}
        asyncio.run(streaming.answer_requests(WebSocket(scope, receive, send)))
        return list(filter(None, replies))

    return send_all


@pytest.mark.parametrize("origin", ["http://lab.test", "https://lab.test", "http://localhost:3000"])
def test_the_app_s_own_pages_are_answered(talk, origin):
    assert talk(GOOD, GOOD, origin=origin) == ["at 0.5", "at 0.5"]


@pytest.mark.parametrize("origin", ["http://other.test", "http://lab.test.other.test", "null", "http://["])
def test_another_site_s_page_is_turned_away(talk, origin):
    assert talk(GOOD, origin=origin) == [1008]


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (GOOD.encode(), 1003),
        (GOOD + " " * 10_000, 1009),
        *((text, 1008) for text in ("", "{", "null", "[]", '"token"', "[" * 5000, '{"token": [], "board": {}}')),
        (GOOD.replace("secret", "guess"), 1008),
        (GOOD.replace("main", "other"), 1008),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_message_that_is_no_request_closes_the_socket(talk, message, code):
    assert talk(GOOD, message, GOOD) == ["at 0.5", code]


@pytest.mark.parametrize("moved", [{"trials": 1000}, {"p": 99}, {"p": "1"}, {"p": float("nan")}])
def test_a_drag_can_move_only_the_sliders_on_show_within_their_range(moved):
    with pytest.raises(InputError):
        dragged(mca.Settings(), moved)


def test_a_drag_that_needs_new_signals_previews_from_fewer_trials():
    settings = sparse.Settings()
    assert settings.draft(["alpha"]) == settings
    assert settings.draft(["sparsity"]) == settings.but(trials=10)
    assert 2 <= settings.draft(["alpha"], runs=9).trials < 10
