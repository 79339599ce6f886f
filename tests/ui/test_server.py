import gzip
import socket
from urllib.request import ProxyHandler, Request, build_opener

from browsing import (
    button,
    expect_drawn,
    go_to,
    grab,
    typed,
)
from playwright.sync_api import expect

from adaptcore.mca import experiment as mca
from adaptcore.ui import server
from benchmarks.serving import serve


def test_the_app_is_live_under_a_base_path(visit):
    with serve(environment={"STREAMLIT_SERVER_BASE_URL_PATH": "course/lab"}) as (url, _):
        page = visit("/course/lab", url)
        go_to(page, "Minor components")
        expect_drawn(page, mca.Settings())
        grab(page, "p")(30)
        expect_drawn(page, mca.Settings(p=float(typed(page, "p").input_value())))
        page.mouse.up()
        button(page, "Share").click()
        expect(page.locator("code", has_text=f"{url}/course/lab/minor-components?")).to_be_visible()
        page.goto("about:blank")


def test_plotly_is_compressed_for_other_computers_only(address):
    def fetch(host):
        with build_opener(ProxyHandler({})).open(Request(f"{address}/live/plotly.js", headers={"Host": host})) as reply:
            return reply.read()

    assert gzip.decompress(fetch("lecturer.test")) == fetch("localhost")


def test_connections_to_a_listening_socket_send_at_once():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server._send_at_once()
        with socket.create_connection(listener.getsockname()), listener.accept()[0] as accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
