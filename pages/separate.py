from adaptcore.ica import photo_inputs
from adaptcore.ica.photo_experiment import default_mixing
from adaptcore.tools.pictures.separation import MOST_IMAGES
from adaptcore.ui import uploads
from adaptcore.ui.workbench import Workbench

page = Workbench(
    "separate",
    "Separate pictures",
    "Drag the mixing matrix, or upload two shots through glass, or both sides of a thin page.",
)
controls = page.controls


def fit_matrix() -> None:
    uploaded = photo_inputs.previews([upload.content for upload in uploads.held("pictures")])
    count = min(max(2, len(controls["pictures"] if controls["given"] == "samples" else uploaded)), MOST_IMAGES)
    if controls["mixing"].count(",") + 1 != count**2:
        controls.set({"mixing": default_mixing(count)})


def follow_uploads() -> None:
    if bool(uploads.held("pictures")) != (controls["given"] in ("clean", "mixed")):
        controls.set({"given": "mixed" if uploads.held("pictures") else "samples"})
    fit_matrix()


with page.side:
    pictures = uploads.uploader("pictures", "Upload 2 to 6 pictures", photo_inputs.read, MOST_IMAGES, follow_uploads)
    controls.show("given", on_change=fit_matrix)
    if controls["given"] == "samples":
        controls.show("pictures", on_change=fit_matrix)
    if controls["given"] == "example":
        controls.show("example")
    if mixed_here := controls["given"] in ("samples", "clean"):
        controls.show_matrix("mixing", lambda mixture, source: f"Mix {mixture + 1} · picture {source + 1}")
    controls.show("compare", "format")
    page.lessons()
    page.fold("More settings", *([] if mixed_here else ["scenes", "align", "mirror"]), "linear", "seed")

page.show(
    r"x = A\,s \qquad \hat s = W x \qquad C = W A",
    {
        "s, x": "the source pictures, and their mixtures.",
        "A, W": (
            "the mixing matrix, and the unmixing matrix that is learnt. "
            "Learning W on edges is ours; the paper uses pixels."
        ),
        "SIR": (
            "signal-to-interference ratio: how far the other sources' ghost lies below an output's own. "
            "At 40 dB it is invisible."
        ),
        "PI": "performance index: how far C is from a permutation. 0 is perfect.",
        "Verdict": "measured on the outputs alone, so it also holds where nobody knows the truth.",
    },
    pictures,
)
page.downloads(primary=True)
