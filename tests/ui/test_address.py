"""The history, and recovering from a lost server."""

import re
from itertools import permutations

from browsing import button, download, expect_drawn, go_to, grab, query, slider, typed
from network import Network
from playwright.sync_api import expect

from adaptcore import catalog
from adaptcore.lab import links
from adaptcore.mca import experiment as mca
from app import SECTIONS
from benchmarks.serving import serve

TITLES = {path: title for entries in SECTIONS.values() for path, title in entries.items() if path in catalog.KINDS}


def tour():
    """A walk over the pages that takes each pair of them once in each direction."""
    left, stack, walk = set(permutations(TITLES, 2)), [next(iter(TITLES))], []
    while stack:
        if edge := min((edge for edge in left if edge[0] == stack[-1]), default=None):
            left.remove(edge)
            stack.append(edge[1])
        else:
            walk.append(stack.pop())
    return walk


def expect_page(page, settings):
    expect(page).to_have_url(re.compile(re.escape(links.to_link(settings)) + "$"))
    expect(page.locator(f".st-key-{settings.page}--board .ac-summary")).to_have_text(catalog.run(settings).summary)
    expect(page.get_by_text("link was refused")).to_have_count(0)


def test_back_and_forward_between_every_pair_of_pages(visit):
    own = {path: kind(seed=3) if "seed" in kind.specs() else kind() for path, kind in catalog.KINDS.items()}
    first, *rest = tour()
    page = visit(links.to_link(own[first]))
    expect_page(page, own[first])
    shown, here, seen = {first: own[first]}, first, set()
    for there in rest:
        go_to(page, TITLES[there])
        expect_page(page, shown.setdefault(there, catalog.KINDS[there]()))
        if (there, here) not in seen:  # Back takes the pair the other way
            page.go_back()
            expect_page(page, shown[here])
            page.go_forward()
            expect_page(page, shown[there])
        seen.add((here, there))
        here = there


def test_back_undoes_one_change_even_at_once(visit):
    page = visit("/minor-components")
    expect_page(page, mca.Settings())
    page.get_by_text("R is known").click()
    expect_page(page, mca.Settings(known=True))
    grab(page, "p")(40)
    moved = float(slider(page, "p").input_value())
    page.mouse.up()
    page.wait_for_function("p => location.search.includes(`p=${p}&`)", arg=moved)
    page.go_back()
    expect_page(page, mca.Settings(known=True))
    expect(slider(page, "p")).to_have_value("1")
    page.go_back()
    expect_page(page, mca.Settings())
    page.go_forward()
    page.go_forward()
    expect_page(page, mca.Settings(known=True, p=moved))


def test_a_stored_link_to_the_recordings_opens_the_echo_page(visit):
    page = visit("/sparse-filter?v=1&lam=3&own=false&echo_taps=80&view=recordings")
    expect(page).to_have_url(re.compile(r"/echo\?.*echo_taps=80"))
    expect(page.get_by_text("link was refused")).to_have_count(0)


def pin_and_move(page):
    typed(page, "p").fill("0.7")
    button(page, "Pin").click()
    expect(button(page, "Unpin")).to_be_visible()
    typed(page, "p").fill("1.2")
    typed(page, "p").press("Enter")
    expect_drawn(page, mca.Settings(p=1.2))


def expect_recovered(page):
    """After a slider was moved by one step while the server was away."""
    expect_drawn(page, mca.Settings(p=1.21))
    expect(page.get_by_role("row", name="Pin 1")).to_contain_text("p = 0.7")
    grab(page, "p")(-40)
    expect_drawn(page, settings := mca.Settings(p=float(slider(page, "p").input_value())))
    page.mouse.up()
    button(page, "Share").click()
    assert links.from_json(download(page, "settings.json").read_bytes(), catalog.KINDS) == settings
    assert "pin1" in query(page)
    page.goto("about:blank")


def test_a_tab_recovers_from_a_restart_of_the_server(visit):
    with serve() as (url, _):
        page = visit("/minor-components", url)
        pin_and_move(page)
    slider(page, "p").press("ArrowRight")
    with serve(port=int(url.rpartition(":")[2])):
        expect_recovered(page)


def test_a_tab_recovers_from_a_lost_connection(visit, address):
    with Network(address) as network:
        page = visit("/minor-components", network.url)
        pin_and_move(page)
        network.drop()
        slider(page, "p").press("ArrowRight")
        expect(page).to_have_url(re.compile("p=1.21&"))
        network.restore()
        expect_recovered(page)
