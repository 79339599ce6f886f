"""Streamlit's HTML page with our style and Plotly in it, so that both load while Streamlit starts."""

import gzip
from functools import cache
from pathlib import Path

import streamlit as st
from starlette.convertors import StringConvertor, register_url_convertor
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from adaptcore.files.locations import plotly_script


class _PageName(StringConvertor):
    regex = r"(?:[^/.]*|index\.html)"  # other names with a dot are Streamlit's own files


register_url_convertor("page", _PageName())


def _page(request: Request) -> Response:
    style = Path(__file__).with_name("style.css").read_text("utf-8")
    ours = f'<style>{style}</style><script async src="live/plotly.js"></script>'  # in the body, to outrank Streamlit's
    html = (Path(st.__file__).parent / "static" / "index.html").read_text("utf-8")
    return HTMLResponse(html.replace("</body>", f"{ours}</body>"), headers={"Cache-Control": "no-cache"})


@cache
def _script(encoding: str) -> bytes:
    script = plotly_script().read_bytes()
    return gzip.compress(script, 4) if encoding == "gzip" else script


def _plotly(request: Request) -> Response:
    encoding = "identity" if request.url.hostname in ("localhost", "127.0.0.1") else "gzip"  # it pays only on a network
    headers = {"Cache-Control": "max-age=86400", "Content-Encoding": encoding}
    return Response(_script(encoding), media_type="text/javascript", headers=headers)


def routes(base: str) -> list[Route]:
    return [Route(f"{base}/live/plotly.js", _plotly), Route(f"{base}/{{name:page}}", _page)]
