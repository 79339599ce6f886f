import streamlit as st

from adaptcore.files import audio
from adaptcore.ica.signal_examples import DESCRIPTIONS, example
from adaptcore.ica.signal_experiment import Result, Settings
from adaptcore.ica.signal_figures import CHANNELS_DRAWN, window_rows
from adaptcore.tools.signals import channels
from adaptcore.ui import sharing, uploads
from adaptcore.ui.workbench import Workbench

MOST_FILES = 32
PLAYED_NUMBERS = 2**21  # over all channels, as each change sends them again: 22 s of stereo at 48 kHz
MOST_PLAYERS = 8

page = Workbench("separate-signals", "Separate signals", "Upload sound of several channels, or a table.")
controls = page.controls


def start_afresh() -> None:
    """Numbers of columns and components mean nothing for another recording."""
    controls.set(Settings(own=controls["own"], example=controls["example"]).values())


def follow_uploads() -> None:
    controls.set({"own": bool(uploads.held("signals"))})
    start_afresh()


def renumber() -> None:
    controls.set({"drop": (), "shown": ()})


def show_players(result: Result, rate: int) -> None:
    found, (start, stop) = result.found, window_rows(result)
    controls.consulted.update(("start", "stop"))
    rows = slice(start, min(stop, start + PLAYED_NUMBERS // len(found.mean)))
    recorded = found.channels.values[rows, 0]
    sounds = {"The first channel": (recorded, recorded)}
    if result.dropped:
        sounds["The first channel, cleaned"] = found.cleaned(result.dropped, rows)[:, 0], recorded
    sounds |= {f"Component {i}": (one, one) for i, one in enumerate(found.components(rows).T[:MOST_PLAYERS], 1)}
    st.caption(f"Listen from {rows.start / rate:.1f} s to {rows.stop / rate:.1f} s. Zoom to hear another part.")
    with st.container(horizontal=True):
        for label, (samples, reference) in sounds.items():
            with st.container(width=230, gap=None):
                st.caption(label)
                st.audio(audio.excerpt(samples, rate, reference))


with page.side:
    held = uploads.uploader("signals", "Sound files, or one table", channels.read, MOST_FILES, follow_uploads)
    if held or controls["own"]:
        controls.show("own", on_change=start_afresh)
    if not controls["own"]:
        controls.show("example", on_change=start_afresh)
        st.caption(DESCRIPTIONS[controls["example"]])
    dropping = st.container()
    controls.show("start", "stop")
    names = channels.names_in(held if controls["own"] else [example(controls["example"])])
    controls.pick("columns", dict(enumerate(names, 1)), "All that are measurements", on_change=renumber)
    controls.show("components", on_change=renumber)
    drawing = st.container()
    page.lessons()

result = page.show(
    r"x = A s, \qquad x_\text{cleaned} = x - A_\text{dropped}\, s_\text{dropped}",
    {
        "x": "the channels at one instant.",
        "s": "the components: as independent of each other as FastICA can make them.",
        "A": "how strongly each channel holds each component.",
    },
    held,
)

with dropping:
    verdicts = enumerate(result.found.verdicts if isinstance(result, Result) else (), 1)
    controls.pick("drop", {number: f"{number} ({verdict.kind})" for number, verdict in verdicts}, "None")

if isinstance(result, Result):
    found, buttons = result.found, page.below.container(horizontal=True)
    if len(found.channels.names) > CHANNELS_DRAWN:
        with drawing:
            controls.pick("shown", dict(enumerate(found.channels.names, 1)), f"The first {CHANNELS_DRAWN}")
    for name, make in found.files(result.dropped).items():
        with dropping if name.startswith("cleaned") else buttons:
            sharing.download(name, make, primary=True)
    if found.channels.rate:
        with page.below:
            show_players(result, found.channels.rate)
