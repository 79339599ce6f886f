import streamlit as st

from adaptcore.ui import board, chrome, frames, overview

st.title("Three algorithms that learn while you watch")
st.markdown(
    "Each starts from a guess and improves it, step by step. **New here? Begin with a chapter**: "
    "each takes 20 minutes, in any order, and assumes only matrices and variance."
)

with chrome.working("home"):
    overview.board()
board.show("home", lambda request: frames.of(overview.board(request.playhead), ""), autoplay=True)

# For each algorithm: what it does, its chapter, and the pages to go on to.
GUIDES = (
    (
        "**Minor component analysis** finds the direction in which data vary least: the normal of the best line.",
        "learn_mca",
        {"minor_components": "Explore its parameters", "stability": "Find where it fails"},
    ),
    (
        "**Independent component analysis** recovers signals from their mixtures, without knowing the mix.",
        "learn_ica",
        {"separate": "Separate your own pictures", "ica_convergence": "See why the start matters"},
    ),
    (
        "**A robust sparse filter** finds an echo's few reflections (grey bars) in spite of wild samples.",
        "learn_filter",
        {"sparse_filter": "Race it against other filters", "echo": "Remove an echo from your recording"},
    ),
)
for column, (purpose, chapter, pages) in zip(st.columns(3, gap="medium"), GUIDES, strict=True):
    column.markdown(purpose)
    with column.container(gap=None):
        st.page_link(f"pages/{chapter}.py", label="**Read the chapter**", icon=":material/school:")
        for page, label in pages.items():
            st.page_link(f"pages/{page}.py", label=label, icon=":material/arrow_forward:")
