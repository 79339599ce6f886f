"""adaptcore's entry point: navigation and frame. Start it with `streamlit run app.py`."""

import streamlit as st

from adaptcore.ui import chrome, scheduler, server

PAGES = {
    "minor-components": "Minor components",
    "stability": "Stability",
    "image-mca": "Image MCA",
    "separate": "Separate pictures",
    "ica-convergence": "ICA convergence",
    "sparse-filter": "Sparse filter",
    "echo": "Echo",
    "papers": "The papers",
}


@scheduler.request()
def main() -> None:
    server.loaded.wait()
    chrome.set_logo_and_layout()
    pages = {
        path: st.Page(f"pages/{path.replace('-', '_')}.py", title=title, url_path=path) for path, title in PAGES.items()
    }
    page = st.navigation([st.Page("pages/home.py", title="adaptcore", default=True), *pages.values()], position="top")
    if (wanted := st.session_state.pop("go to", page.url_path)) != page.url_path:
        st.switch_page(pages[wanted])
    if st.session_state.get("address", [None])[0] != page.url_path:
        st.session_state.pop("address", None)
    page.run()


app = st.App(main, routes=server.routes(), lifespan=server.lifespan)
