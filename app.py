"""adaptcore's entry point: navigation and frame. Start it with `streamlit run app.py`."""

import streamlit as st

from adaptcore.lab import links
from adaptcore.ui import chrome, scheduler, server, turns, visits

SECTIONS = {
    "Minor component analysis": {
        "learn-mca": "Learn minor components",
        "minor-components": "Minor components",
        "stability": "Stability",
        "image-mca": "Image MCA",
    },
    "Independent component analysis": {
        "learn-ica": "Learn independent components",
        "separate": "Separate pictures",
        "separate-signals": "Separate signals",
        "ica-convergence": "ICA convergence",
    },
    "Adaptive filters": {
        "learn-filter": "Learn adaptive filters",
        "sparse-filter": "Sparse filter",
        "echo": "Remove an echo",
    },
}


def _page(path: str, title: str) -> st.Page:
    return st.Page(f"pages/{path.replace('-', '_')}.py", title=title, url_path=path)


@turns.script_run()
@scheduler.request()
def main() -> None:
    server.begin_run()
    chrome.set_logo_and_layout()
    menus = {"": [st.Page("pages/home.py", title="adaptcore", default=True), _page("papers", "The papers")]}
    menus |= {section: [_page(*entry) for entry in entries.items()] for section, entries in SECTIONS.items()}
    page = st.navigation(menus, position="top")
    if st.session_state.get("page") != page.url_path:
        st.session_state.update({"page": page.url_path, "just arrived": True})
        visits.current().boards.clear()  # with the results that they hold

    query = st.query_params.to_dict() if "just arrived" in st.session_state else {}
    wanted = st.session_state.pop("go to", None) or links.present_page(page.url_path, query)
    if wanted != page.url_path:
        st.switch_page(
            next(one for menu in menus.values() for one in menu if one.url_path == wanted), query_params=query
        )
    page.run()


app = st.App(main, routes=server.routes(), middleware=server.middleware(), lifespan=server.lifespan)
