"""The nginx set-up of docs/deployment.md, as written, before two replicas under a base path."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
from browsing import SOURCES, download, expect_drawn, grab, mixed_files, summary, typed, upload
from pictures import sir
from playwright.sync_api import expect

from adaptcore import load_image
from adaptcore.mca import experiment as mca
from benchmarks.serving import ROOT, serve

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


@contextmanager
def nginx(folder, *replicas):
    with socket.create_server(("127.0.0.1", 0)) as free:
        own = f"127.0.0.1:{free.getsockname()[1]}"
    site = re.search("```nginx(.*?)```", (ROOT / "docs/deployment.md").read_text("utf-8"), re.DOTALL)[1]
    for old, new in zip(("127.0.0.1:8501", "127.0.0.1:8502", "listen 80"), (*replicas, f"listen {own}"), strict=True):
        assert site.count(f"{old};") == 1
        site = site.replace(f"{old};", f"{new.removeprefix('http://')};")
    folders = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    log = "log_format who '$replica $upstream_addr'; access_log visits who;"
    (folder / "conf").write_text(f"pid pid; master_process off; events {{}} http {{ {folders} {log} {site} }}")
    subprocess.run(command := [NGINX, "-p", folder, "-c", "conf", "-e", "errors"], check=True)
    try:
        yield f"http://{own}"
    finally:
        subprocess.run([*command, "-s", "stop"], check=True)


def test_visitors_spread_over_the_replicas_and_each_stays_on_one(visit, tmp_path):
    if not NGINX and not os.environ.get("CI"):
        pytest.skip("nginx is not installed")
    base = {"STREAMLIT_SERVER_BASE_URL_PATH": "course/lab"}
    with serve(environment=base) as (one, _), serve(environment=base) as (two, _), nginx(tmp_path, one, two) as url:
        page = visit("/course/lab/minor-components", url)
        grab(page, "p")(30)
        expect_drawn(page, mca.Settings(p=float(typed(page, "p").input_value())))  # before the release
        page.mouse.up()
        page.goto(f"{url}/course/lab/separate")
        upload(page, mixed_files())
        expect(page.get_by_text("two.png").first).to_be_visible()
        expect(summary(page)).to_contain_text(re.compile("^Looks reliable"))
        assert sir([load_image(download(page, f"source-{i}.png")) for i in (1, 2)], SOURCES) > 40
        page.goto("about:blank")
        for _ in range(30):
            page.context.clear_cookies()
            page.request.get(f"{url}/course/lab/_stcore/health")
    visitors, replicas = zip(
        *{*map(tuple, map(str.split, (tmp_path / "visits").read_text().splitlines()))}, strict=True
    )
    assert (len(visitors), len(set(visitors)), len(set(replicas))) == (31, 31, 2)
