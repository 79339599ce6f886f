import cv2
import numpy as np
import pytest
import threadpoolctl
from pictures import MIXING, mix, named, photographs, saved, sir

from adaptcore import InputError, load_image, separate_images
from adaptcore.files import raster
from adaptcore.tools import blas
from adaptcore.tools.pictures import edges, stack

PAIR = photographs("astronaut", "coffee")


def test_edges_beat_pixels_and_give_the_true_brightness():
    found = separate_images(mix(PAIR))
    assert sir(found.sources, PAIR) > 45 > 25 > sir(separate_images(mix(PAIR), method="pixels").sources, PAIR)
    assert np.abs(np.stack(found.sources) - PAIR).mean() < 0.005
    assert found.verdict.startswith("Looks reliable")
    assert not found.notes


def test_colour_jpegs():
    sources = photographs("astronaut", "cat", side=400, colour=True)
    found = separate_images([saved(one, "JPEG", quality=75) for one in mix(sources)])
    assert found.sources[0].shape == (400, 400, 3)
    assert sir(found.sources, sources) > 33


@pytest.mark.parametrize("count", [4, 6])
def test_more_than_two(rng, count):
    sources = photographs(*("astronaut", "coffee", "camera", "brick", "cat", "rocket")[:count], side=400)
    matrix = rng.uniform(0.1, 0.4, (count, count)) + np.eye(count)
    assert sir(separate_images(mix(sources, matrix / matrix.sum(axis=1, keepdims=True))).sources, sources) > 30


def test_seeds_give_one_order_and_no_negative():
    for seed in range(20):
        assert sir(separate_images(mix(PAIR), align=False, random_state=seed).sources, PAIR) > 45


def moved(picture, degrees=0.0, zoom=1.0, shift=(0, 0)):
    motion = cv2.getRotationMatrix2D((159.5, 159.5), degrees, zoom) + [[0, 0, shift[0]], [0, 0, shift[1]]]
    return cv2.warpAffine(picture, motion, (320, 320), flags=cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REFLECT)


def test_a_shift_is_undone_and_reported():
    first, second = mix(PAIR)
    found = separate_images([first, moved(second, shift=(5.25, -3.5))])
    np.testing.assert_allclose([found.motions[1].right, found.motions[1].down], [5.25, -3.5], atol=0.1)
    assert "px right and 3.5 px up" in found.notes[0]
    assert sir(found.sources, PAIR) > 38


def test_a_hand_held_camera():
    first, second = mix(PAIR)
    found = separate_images([first, 1.2 * moved(second, 2, 1.02, (4, 6)) / 255])
    assert (abs(found.motions[1].degrees), found.motions[1].zoom) == pytest.approx((2, 1.02), rel=0.02)
    assert sir(found.sources, PAIR) > 33


@pytest.mark.parametrize(("period", "degrees", "zoom"), [(5, 1.6, 1), (7, -2, 1.02), (9, 1.3, 0.975), (6, -1.5, 0.98)])
def test_a_hand_held_camera_before_a_striped_front(period, degrees, zoom):
    y, x = np.mgrid[:320, :320]
    slats = 0.5 + 0.4 * np.tanh(2 * np.sin(2 * np.pi * (x + 0.3 * y + x * y / 2000) / period))
    scenes = np.stack([PAIR[0], slats * (0.7 + 0.3 * PAIR[1])])
    first, second = mix(scenes)
    found = separate_images([first, moved(second, degrees, zoom, (3, -5))])
    assert found.motions[1].zoom == pytest.approx(zoom, abs=3e-4)
    assert abs(found.motions[1].degrees) == pytest.approx(abs(degrees), abs=0.02)
    assert not found.reliable or sir(found.sources, scenes) > 30  # slats this fine can defeat the unmixing itself


@pytest.mark.parametrize(
    "change", [lambda p: p[10:300, 16:], lambda p: raster.resize(p, 640, 640), lambda p: raster.resize(p, 240, 240)]
)
def test_different_sizes_come_out_in_the_first_frame(change):
    first, second = mix(PAIR)
    found = separate_images([first, change(second)])
    assert found.sources[1].shape == first.shape
    assert "was aligned" in found.notes[0]
    assert sir(np.stack(found.sources)[:, 20:-24, 20:-4], PAIR[:, 20:-24, 20:-4]) > 30


def test_both_sides_of_a_thin_page():
    front, back = mix(PAIR, [[0.92, 0.08], [0.08, 0.92]])
    assert sir(separate_images([front, moved(back, shift=(3, 2))[:, ::-1]], mirror=[1]).sources, PAIR) > 38


def test_mixing_in_linear_light():
    mixed = [
        raster.to_levels(stack.to_srgb(light.astype(np.float32)))
        for light in np.tensordot(MIXING, [stack.to_linear(p) for p in PAIR], 1)
    ]
    assert separate_images(mixed, linear=True).png(0) == separate_images(mixed).png(0)
    assert sir(separate_images(mixed).sources, PAIR) > 40 > 30 > sir(separate_images(mixed, linear=False).sources, PAIR)


def test_deep_inputs_give_sixteen_bit_files():
    found = separate_images(
        [saved(raster.to_levels(one.astype(np.float32), deep=True)) for one in np.tensordot(MIXING, PAIR, 1)]
    )
    np.testing.assert_allclose(load_image(named(found.png(0), "out")), found.sources[0], atol=1e-5)


def test_floats_up_to_255_and_small_pictures():
    assert sir(separate_images([one.astype(float) for one in mix(PAIR)]).sources, PAIR) > 45
    small = photographs("astronaut", "brick", side=48)
    found = separate_images(mix(small))
    assert found.related
    assert sir(found.sources, small) > 20


def test_unrelated_pictures_are_called_so():
    found = separate_images(list(PAIR))
    assert "not mixtures of the same scenes" in found.verdict
    assert found.file_name(0) == "source-1-unrelated.png"


def test_the_iteration_limit_shows_in_the_verdict_and_the_file_name(monkeypatch):
    monkeypatch.setattr(edges, "MOST_STEPS", 1)
    found = separate_images(mix(PAIR))
    assert found.verdict.startswith("Not converged")
    assert found.file_name(1) == "source-2-not-converged.png"


def test_an_exception_from_progress_stops_the_work():
    def stop(fraction, stage):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        separate_images(mix(PAIR), progress=stop)


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (lambda first: saved(np.full_like(first, 200), name="white.png"), "white.png is blank"),
        (lambda first: first, "carry the same picture"),
        (lambda first: 0.5 * first / 255 + 0.1, "carry the same picture"),
        (lambda first: saved(first, "JPEG", quality=90), "carry the same picture"),
        (lambda first: first[:9], "at least 16 pixels"),
        (lambda first: first * np.nan, "Image 2 contains NaN"),
        (lambda first: first.ravel(), "must have shape"),
    ],
)
def test_refusals(second, cause):
    first = mix(PAIR)[0]
    with pytest.raises(InputError, match=cause):
        separate_images([first, second(first)])


@pytest.mark.parametrize("count", [1, 7])
def test_the_number_of_pictures_is_limited(count):
    with pytest.raises(InputError, match=f"2 to 6 pictures, not {count}"):
        separate_images([PAIR[0]] * count)


def test_callers_keep_their_blas_threads_even_when_they_overlap():
    def threads():
        return [one["num_threads"] for one in threadpoolctl.threadpool_info() if one["user_api"] == "blas"]

    with threadpoolctl.threadpool_limits(2):
        before, first, second = threads(), blas.one_thread(), blas.one_thread()
        first.__enter__()
        second.__enter__()
        assert 1 in threads()
        first.__exit__(None, None, None)
        second.__exit__(None, None, None)
        assert threads() == before
