import streamlit as st

from adaptcore.ui import board, chrome, frames, overview

st.title("Three algorithms that learn while you watch")
st.markdown(
    "Each starts from a guess and improves it, step by step. "
    "Open a page, drag a slider, and the curves follow your hand."
)

with chrome.working("home"):
    overview.board()
board.show("home", lambda request: frames.of(overview.board(request.playhead), ""), autoplay=True)

minor, independent, sparse = st.columns(3, gap="medium")
with minor:
    st.markdown(
        "**Minor component analysis** turns a vector to the direction in which the data vary least. "
        "That is the normal of the best-fitting line."
    )
    st.page_link("pages/minor_components.py", label="Watch it learn", icon=":material/arrow_forward:")
    st.page_link("pages/stability.py", label="Find where it fails", icon=":material/arrow_forward:")
    st.page_link("pages/image_mca.py", label="Try it on a picture", icon=":material/arrow_forward:")
with independent:
    st.markdown(
        "**Independent component analysis** recovers pictures from their mixtures, without knowing how they were mixed."
    )
    st.page_link("pages/separate.py", label="Separate your own pictures", icon=":material/arrow_forward:")
    st.page_link("pages/ica_convergence.py", label="See why the start matters", icon=":material/arrow_forward:")
with sparse:
    st.markdown(
        "**A robust sparse filter** finds a few true taps (grey bars) in noise with wild outliers, "
        "which throw least squares (RLS) off."
    )
    st.page_link("pages/sparse_filter.py", label="Compare four filters", icon=":material/arrow_forward:")
    st.page_link(
        "pages/echo.py",
        label="Cancel an echo in your recording",
        icon=":material/arrow_forward:",
    )
