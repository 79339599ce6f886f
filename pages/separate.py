from adaptcore.ica.photo_experiment import default_mixing
from adaptcore.tools.pictures.separation import MOST_IMAGES
from adaptcore.ui import separating, uploads
from adaptcore.ui.workbench import Workbench

page = Workbench(
    "separate",
    "Separate pictures",
    "Drag the mixing matrix, or upload two shots of the same scenes, such as a view and its reflection.",
)
controls = page.controls


def fit_matrix() -> None:
    count = max(2, len(controls["pictures"] if controls["given"] == "samples" else uploads.held("pictures")))
    if controls["mixing"].count(",") + 1 != count**2:
        controls.set({"mixing": default_mixing(count)})


def follow_uploads() -> None:
    if bool(uploads.held("pictures")) == (controls["given"] == "samples"):
        controls.set({"given": "mixed" if uploads.held("pictures") else "samples"})
    fit_matrix()


with page.side:
    pictures = uploads.uploader("pictures", "Upload 2 to 6 pictures", uploads.preview, MOST_IMAGES, follow_uploads)
    controls.show("given", on_change=fit_matrix)
    if controls["given"] == "samples":
        controls.show("pictures", on_change=fit_matrix)
    if controls["given"] == "mixed":
        controls.show("align", "mirror", "linear")
    else:
        controls.show_matrix("mixing", lambda mixture, source: f"Mix {mixture + 1} · picture {source + 1}")
    controls.show("compare")
    page.lessons()
    page.fold("More settings", *(["seed"] if controls["given"] == "mixed" else ["linear", "seed"]))

result = page.show(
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
        "Restarts": "two more runs, from other starts and on different halves of the picture.",
    },
    pictures,
)
if result:
    with page.below:
        separating.downloads(result, uploads.held("pictures"))
