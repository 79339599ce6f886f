"""Cleaning both sides of a leaf, against generated leaves whose clean sides are known."""

import io
from contextlib import nullcontext

import cv2
import numpy as np
import pytest
from PIL import Image

from adaptcore import InputError, load_image, samples
from adaptcore.files import memory
from adaptcore.files.images import Picture
from adaptcore.files.raster import cover, resize, to_float, to_grey
from adaptcore.tools.leaves.example import example_leaf, printed_page, scanned
from adaptcore.tools.leaves.separation import is_leaf, separate_leaf

SHAPE = (640, 480)
LEAF = example_leaf(1, SHAPE[0])


@pytest.fixture(scope="module")
def found():
    return separate_leaf(*LEAF.scans)


def pages(rng):
    return [printed_page(rng, SHAPE) for _ in range(2)]


def gain_db(scan, output, clean):
    """By how much the whole error fell: ghosts left, ink lost and paper bleached all count."""
    before, after = (np.mean((to_float(one) - to_float(clean)) ** 2) for one in (scan, output))
    return 10 * np.log10(before / after)


def photograph(name):
    return to_float(cover(samples.sample(name).pixels, *SHAPE[::-1]))


def test_each_side_is_cleaned_in_its_own_frame_although_their_lines_coincide(found):
    assert found.reliable and found.related and found.verdict.startswith("Looks reliable")
    for scan, output, clean in zip(LEAF.scans, found.sources, LEAF.clean, strict=True):
        assert gain_db(scan, output, clean) > 10
        ink, bare = clean[..., 1] < 90, (scan == clean).all(axis=2) & (clean[..., 1] > 200)
        assert np.quantile(output[ink] - to_float(clean)[ink], 0.99) < 0.05
        assert output[bare, 1].std() == pytest.approx(to_float(clean)[bare, 1].std(), rel=0.1)
    assert found.file_name(1) == "source-2.png"
    assert np.abs(load_image(io.BytesIO(found.png(1))) - found.sources[1]).max() < 0.6 / 255


@pytest.mark.parametrize(
    "rescan",
    [
        lambda back: back[::-1, ::-1],
        lambda back: resize(back, 660, 880),
        lambda back: back[30:-10, 25:],
        lambda back: cv2.warpAffine(back, cv2.getRotationMatrix2D((240, 320), 3, 0.92), SHAPE[::-1], borderMode=1),
        lambda back: (to_grey(to_float(back)) * 50000).astype(np.uint16),
    ],
    ids=["turned like a calendar", "finer", "cropped", "askew and farther", "grey, dim and deep"],
)
def test_the_back_may_be_scanned_differently(rescan):
    back = rescan(LEAF.scans[1])
    result = separate_leaf(LEAF.scans[0], back)
    assert gain_db(LEAF.scans[0], result.sources[0], LEAF.clean[0]) > 9
    assert gain_db(back, result.sources[1], rescan(LEAF.clean[1])) > 9


@pytest.mark.parametrize("front_ink", [0, 0.35])
def test_pale_writing_and_a_blank_side_survive_a_ghost_that_is_as_dark(rng, front_ink):
    front, back = pages(rng)
    leaf = scanned([front_ink * front, back], rng, 0.25)
    result = separate_leaf(*leaf.scans)
    assert gain_db(leaf.scans[0], result.sources[0], leaf.clean[0]) > 12
    assert np.abs(result.sources[1] - to_float(leaf.clean[1])).mean() < 0.005


def test_the_ghost_of_a_block_of_ink_goes_too(rng):
    front, back = pages(rng)
    back[200:320, 100:380] = 1
    leaf = scanned([front, back], rng, 0.25)
    assert gain_db(leaf.scans[0], separate_leaf(*leaf.scans).sources[0], leaf.clean[0]) > 10


def test_ink_that_came_through_almost_whole_is_doubtful():
    result = separate_leaf(*example_leaf(2, SHAPE[0], strength=1).scans)
    assert result.related and not result.reliable
    assert result.verdict.startswith("Doubtful") and result.file_name(0) == "source-1-doubtful.png"


@pytest.mark.parametrize("slip", [(0, 60), (11, 40)])
def test_a_ghost_that_cannot_be_followed_is_doubtful_and_on_the_map(slip):
    front = LEAF.scans[0].copy()
    front[320:] = np.roll(front[320:], slip, (0, 1))  # as if the sheet had been torn
    result = separate_leaf(front, LEAF.scans[1])
    top, bottom = (half.mean() for half in np.array_split(result.ghost_maps[0], 2))
    assert not result.reliable and max(top, bottom) > 2 * min(top, bottom)


@pytest.mark.parametrize(
    "scans",
    [LEAF.clean, [LEAF.scans[0], example_leaf(5, SHAPE[0]).scans[1]], [LEAF.scans[0]] * 2, [np.ones(SHAPE)] * 2],
    ids=["opaque paper", "two leaves", "one side twice", "blank"],
)
def test_without_show_through_nothing_is_changed_or_claimed(scans):
    result = separate_leaf(*scans)
    assert not (result.reliable or result.related or is_leaf(*scans))
    assert "left as they were" in result.verdict and result.file_name(0) == "source-1-unrelated.png"
    assert all(np.array_equal(output, to_float(scan)) for output, scan in zip(result.sources, scans, strict=True))


def test_a_leaf_is_recognised_but_no_mixture_is():
    assert is_leaf(*LEAF.scans) and is_leaf(*LEAF.scans[::-1])
    texts = [to_float(side) for side in LEAF.clean]
    symmetric = [np.minimum(text, text[:, ::-1]) for text in texts]
    scenes = [photograph("coffee"), photograph("astronaut")]
    for a, b in (texts, symmetric, scenes):
        assert not is_leaf(0.8 * a + 0.2 * b, 0.2 * a + 0.8 * b)
    assert not is_leaf(0.8 * a + 0.2 * b, (0.2 * a + 0.8 * b)[:, ::-1])
    assert not is_leaf(np.ones((20, 20)), LEAF.scans[0])


def test_the_fit_of_a_preview_cleans_the_full_size(monkeypatch):
    leaf, reserved, files = example_leaf(3, 1280), [], [io.BytesIO(), io.BytesIO()]
    for scan, file in zip(leaf.scans, files, strict=True):
        Image.fromarray(scan).save(file, "BMP")
        file.seek(0)
    monkeypatch.setattr(memory, "admission", lambda size: nullcontext(reserved.append(size)))
    preview = separate_leaf(*files, longest=640)
    full = preview.applied_to([Picture(scan, "scan") for scan in leaf.scans])
    assert reserved and preview.sources[0].shape == (640, 480, 3)
    assert gain_db(leaf.scans[1], full.sources[1], leaf.clean[1]) > 10
    assert np.abs(resize(full.sources[0], 480, 640) - preview.sources[0]).mean() < 0.005
    assert np.allclose(full.region(0, slice(301, 420), slice(77, 500)), full.sources[0][301:420, 77:500], atol=2e-3)


@pytest.mark.parametrize(
    ("back", "message"),
    [(np.ones((30, 400)), "too small"), (np.ones((100, 9000)), "too narrow"), (np.full(SHAPE, np.nan), "NaN")],
)
def test_bad_input_names_the_side(back, message):
    with pytest.raises(InputError, match=f"The back.*{message}"):
        separate_leaf(LEAF.scans[0], back)
