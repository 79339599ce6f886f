"""Shots as cameras take them, with no switch set."""

import io
import tracemalloc

import cv2
import numpy as np
import pytest
import tifffile
from pictures import MIXING, mix, named, photographs, saved, sir

from adaptcore import InputError, load_image, separate_images
from adaptcore.files import images, raster
from adaptcore.ica import photo_examples
from adaptcore.tools.leaves.example import printed_page
from adaptcore.tools.pictures import geometry
from adaptcore.tools.pictures.fades import FADE_EVIDENCE, find_fade
from adaptcore.tools.pictures.shots import Shots
from benchmarks.mixtures import purity

SCENES = photographs("astronaut", "coffee", colour=True)
GREY = photographs("astronaut", "coffee")


def taken(kind, seed=0):
    shots = photo_examples.shots(kind, list(SCENES), np.random.default_rng(seed))
    return [saved(raster.to_levels(shot), "JPEG", quality=95) for shot in shots]


@pytest.mark.parametrize(
    ("kind", "least", "note"),
    [
        ("exposure", 30, ""),
        ("light", 24, "add as light"),
        ("colour", 28, "white balance"),
        ("three", 28, "3 shots were unmixed into 2"),
        ("moved", 24, "px against each other"),
        ("fades", 22, "varies across the frame"),
    ],
)
def test_what_cameras_add_is_found_and_named(kind, least, note):
    found = separate_images(taken(kind))
    assert (score := purity(found.sources, SCENES)) > least
    assert [
        note in told for told in found.notes if "aligned" not in told and "burnt" not in told and "margin" not in told
    ] == [True] * bool(note)
    assert np.abs(np.stack(found.sources).mean(axis=(1, 2)) - SCENES.mean(axis=(1, 2))).max() < 0.05
    assert found.reliable or score < 28


@pytest.mark.parametrize("shift", [3, 14])
def test_both_motions_are_found(shift):
    first = mix(GREY)[0]
    found = separate_images([first, mix([GREY[0], np.roll(GREY[1], shift, axis=1)])[1]])
    assert f"moved {shift:.1f} px" in found.notes[-1]
    assert np.abs(np.stack(found.sources) - GREY)[..., 50:-50].mean() < 0.02


@pytest.mark.parametrize("fall", [0.0, 0.1, 0.2, 0.3, 0.45])
@pytest.mark.parametrize("faintness", [1.0, 0.3])
def test_a_fade_is_followed_or_doubted_and_never_made_up(fall, faintness):
    scenes = np.stack([SCENES[0], 0.5 + faintness * (SCENES[1] - 0.5)])
    share = 0.7 * (1 - np.linspace(0, fall, scenes.shape[2]))[:, None]
    shots = 0.75 * scenes[0] + 0.25 * scenes[1], 0.3 * scenes[0] + share * scenes[1]
    found = separate_images([saved(raster.to_levels(np.float32(shot)), "JPEG", quality=95) for shot in shots])
    assert purity(found.sources, scenes) > 18 or not found.reliable
    assert fall or not any("varies" in note for note in found.notes)


def test_fine_detail_that_jpeg_drops_in_places_is_no_fade():
    scenes = photographs("rocket", "grass", side=512)
    shots = np.float32(np.tensordot([[0.7, 0.3], [0.5, 0.5]], scenes, 1))
    found = separate_images([saved(raster.to_levels(shot), "JPEG", quality=60) for shot in shots])
    assert not any("varies" in note for note in found.notes)
    assert sir(found.sources, scenes) > 30


def test_without_a_verdict_the_sources_are_the_same_and_not_called_reliable():
    judged, unjudged = (separate_images(mix(GREY), judge=judge) for judge in (True, False))
    np.testing.assert_array_equal(judged.sources, unjudged.sources)
    assert (judged.reliable, unjudged.reliable, unjudged.verdict) == (True, False, "Not judged.")


def test_the_number_of_scenes_can_be_given():
    assert len(separate_images(taken("three"), scenes=3).sources) == 3
    three = mix(photographs("astronaut", "coffee", "camera"), 0.2 + 0.4 * np.eye(3))
    assert len(separate_images(three).sources) == 3
    assert not separate_images(three, scenes=2).reliable
    with pytest.raises(InputError, match="scenes"):
        separate_images(three, scenes=4)


def test_shots_that_are_too_alike_are_doubtful():
    found = separate_images(taken("alike"))
    assert found.verdict.startswith("Doubtful: the shots are too alike")
    assert not found.notes
    assert (found.reliable, found.file_name(0)) == (False, "source-1-doubtful.png")


def test_the_map_shows_where_ghosts_remain():
    first, second = mix(GREY)
    second[:110, :110] = mix(GREY, [[0.7, 0.3], [0.75, 0.25]])[1][:110, :110]
    found = separate_images([first, second])
    assert not found.reliable
    assert found.ghost_map[:2, :2].mean() > 0.5 > 0.15 > found.ghost_map[3:, 3:].mean()
    assert separate_images(mix(GREY)).ghost_map.mean() < 0.1


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("change", ["shadow", "moved", "passer-by"])
def test_a_change_in_one_place_is_doubted_named_and_shown(change, colour):
    scenes = photographs("astronaut", "coffee", "cat", colour=colour)
    new = {"shadow": 0.5 * scenes[1], "moved": np.roll(scenes[1], 12, axis=1), "passer-by": scenes[2]}[change]
    where = cv2.GaussianBlur(cv2.circle(np.zeros(new.shape), (225, 225), 55, (1, 1, 1), cv2.FILLED), (0, 0), 3)
    shots = 0.7 * scenes[0] + 0.3 * scenes[1], 0.3 * scenes[0] + 0.7 * (scenes[1] + where * (new - scenes[1]))
    found = separate_images([saved(raster.to_levels(np.float32(shot)), "JPEG", quality=95) for shot in shots])
    assert not found.reliable
    assert "something moved there or its light changed" in found.verdict
    assert found.ghost_map[3:5, 3:5].max() > 0.5 > 0.15 > found.ghost_map[:2].mean()


@pytest.mark.parametrize("seed", range(4))
def test_a_result_that_no_model_fits_is_never_reliable(seed):
    rng = np.random.default_rng(seed)
    bumps = cv2.resize(rng.uniform(0.3, 0.9, (5, 5)), (320, 320), interpolation=cv2.INTER_CUBIC)
    found = separate_images([mix(GREY)[0], (1 - bumps) * GREY[0] + bumps * GREY[1]])
    assert not found.reliable
    assert found.verdict.startswith("Doubtful")


@pytest.mark.parametrize("seed", range(3))
def test_unrelated_pages_of_text_are_left_alone(seed):
    rng = np.random.default_rng(seed)
    pages = [0.9 - 0.8 * printed_page(rng, (600, 450)) for _ in range(2)]
    found = separate_images(pages)
    assert found.verdict.startswith("Nothing is mixed")
    np.testing.assert_allclose(found.sources, pages, atol=1e-6)


def test_a_burnt_out_shot():
    scenes = np.stack([0.35 + 0.65 * GREY[0], 0.2 + 0.8 * photographs("camera")[0]])
    first, second = np.tensordot(MIXING, scenes, 1)
    found = separate_images([first, np.minimum(1.25 * second, 1)])
    assert "Image 2 is burnt out in" in found.notes[-1]
    assert sir(found.sources, scenes) > 30


def overexposed(scenes, exposure):
    first, second = np.tensordot(MIXING, scenes, 1)
    return separate_images([first, np.minimum(exposure * second, 1)])


def test_burnt_out_detail_goes_to_the_scene_whose_edges_run_into_it():
    scenes = np.stack([np.tile(np.linspace(0.4, 0.9, 320), (320, 1)), GREY[0]])
    scenes[0, 200:] *= 0.3 + 0.7 * GREY[1][200:]
    found = overexposed(scenes, 1.4)
    assert "burnt out" in found.notes[-1]
    assert purity(list(map(raster.to_colour, found.sources)), np.float32(list(map(raster.to_colour, scenes)))) > 24


def test_a_colour_that_is_not_burnt_out_tells_whose_edges_the_burnt_one_lost():
    found = overexposed(SCENES, 1.3)  # both are reddish
    assert "burnt out" in found.notes[-1]
    assert purity(found.sources, SCENES) > 26


def test_a_burnt_out_area_is_restored_up_to_the_margin_that_a_shot_misses():
    scenes = 0.6 * GREY
    scenes[0, :, 180:], scenes[1, :, 180:] = 0.6, np.minimum(np.linspace(0.4, 1.2, 140), 0.9)
    first, second = np.tensordot(MIXING, scenes, 1)
    found = separate_images([first[:, 10:], np.minimum(1.5 * second[:, :-10], 1)])
    assert "burnt out" in found.notes[-1]
    for source in found.sources:
        assert abs(source[:, -10:].mean() - source[:, -35:-25].mean()) < 0.03


def test_a_large_burnt_out_area_with_both_scenes_in_it_is_doubted_and_named():
    scenes = 0.6 * GREY
    scenes[:, :130] += 0.4
    found = overexposed(scenes, 1.5)
    assert not found.reliable
    assert "highlights are burnt out" in found.verdict


def test_the_map_marks_a_burnt_out_area_in_which_no_ghost_can_be_measured():
    scenes = 0.6 * GREY
    scenes[:, :130] = 0.9
    found = overexposed(scenes, 1.5)
    assert "highlights are burnt out" in found.verdict
    assert found.ghost_map[:2].min() > 0.7
    assert found.ghost_map[-2:].max() < 0.25


def test_a_faint_scene_is_not_dropped_from_a_reliable_result():
    scenes = photographs("astronaut", "coffee", "camera")
    scenes[2] = 0.5 + 0.25 * cv2.GaussianBlur(scenes[2] - 0.5, (0, 0), 4)
    shots = mix(scenes, 0.2 + 0.4 * np.eye(3))
    assert len(separate_images(shots).sources) == 3
    assert "a higher number of scenes" in separate_images(shots, scenes=2).verdict


@pytest.mark.parametrize("red", [1.0, 0.92])
def test_colours_are_unmixed_apart_just_when_they_differ(red):
    shots = photo_examples.shots("plain", list(SCENES), np.random.default_rng(1))
    shots[1][..., 0] *= red
    found = separate_images([saved(raster.to_levels(shot), "JPEG", quality=90) for shot in shots])
    assert any("white balance" in note for note in found.notes) == (red < 1)


@pytest.mark.parametrize("slope", [0.0, -0.15, 0.3])
def test_a_fade_s_size_is_found_within_its_stated_error(slope):
    x = np.linspace(-1, 1, 320)
    pair = [0.7 * GREY[0] + 0.3 * GREY[1], 0.35 * GREY[0] + 0.6 * (1 + slope * x) * GREY[1]]
    everywhere, pixels = np.ones((320, 320), np.float32), [np.float32(np.rint(255 * one) / 255) for one in pair]
    fade = find_fade(Shots(pixels, everywhere, everywhere, geometry.to_frame((320, 320))), np.array([0.5, 2.0]))
    error = np.sqrt(fade.noise[1, 0, 0] + fade.misfit[1, 0, 0])
    assert abs(fade.ratios[1, 1] - 2 * slope) < 3 * error < 0.15
    assert (fade.evidence > FADE_EVIDENCE) == bool(slope)


def test_noise_that_the_tone_curve_lifts_out_of_a_dark_scene_is_counted():
    scenes = np.float32([0.75 + 0.25 * SCENES[0], 0.25 * SCENES[1]])
    shots = photo_examples.shots("light", list(scenes), np.random.default_rng(0))
    found = separate_images([saved(raster.to_levels(shot), "JPEG", quality=95) for shot in shots], linear=True)
    assert purity(found.sources, scenes) < 18
    assert "grainy" in found.verdict


def test_a_black_level_is_found_or_taken_from_the_file():
    raw = [raster.to_levels(np.float32(0.06 + 0.94 * one), deep=True) for one in np.tensordot(MIXING, GREY, 1)]
    stated = [images.Picture(one, "raw", deep=True, black=0.06) for one in raw]
    for shots in (raw, stated):
        assert np.abs(np.stack(separate_images(shots).sources) - GREY).mean() < 0.015


def test_the_pages_of_one_tiff_are_the_shots_and_tiff_comes_out():
    file = io.BytesIO()
    tifffile.imwrite(file, np.stack(mix(GREY)), photometric="minisblack")
    found = separate_images([named(file.getvalue(), "both.tif")])
    assert sir(found.sources, GREY) > 40
    np.testing.assert_array_equal(
        tifffile.imread(io.BytesIO(found.encoded(1, ".tif"))), load_image(named(found.png(1), "out")) * 255
    )


@pytest.mark.parametrize(("width", "height"), [(33_000, 100), (16_000, 200), (100, 33_000)])
def test_panoramas(rng, width, height):
    def scene(picture):
        pieces = [np.rot90(picture, rng.integers(4))[top : top + 200] for top in rng.integers(120, size=104)]
        strip = np.hstack(pieces)[: min(width, height), : max(width, height)]
        return strip if width > height else strip.T

    scenes = np.stack(list(map(scene, GREY)))
    first, second = mix(scenes)
    found = separate_images([first, np.roll(second, 2, axis=int(width > height))])
    assert sir(found.sources, scenes) > 30


@pytest.mark.parametrize("kind", ["hand-held", "moved", "fades"])
def test_a_fit_applies_at_any_size_and_in_any_window(kind):
    large = [images.decode(images.read_file(shot)) for shot in taken(kind)]
    small = [images.Picture(raster.resize(one.pixels, 240, 240), one.name) for one in large]
    preview = separate_images(small)
    full = preview.applied_to(large)
    assert np.abs(raster.resize(full.sources[1], 240, 240) - preview.sources[1]).mean() < 0.01
    for window in (np.s_[0:3, 0:320], np.s_[100:140, 300:320]):
        np.testing.assert_allclose(full.region(1, *window), full.sources[1][window], atol=0.01)


def test_saving_takes_little_more_memory_than_the_file():
    first, second = mix(GREY)
    large = [images.Picture(raster.resize(one, 3000, 3000), "large") for one in (first, second)]
    found = separate_images([first, second]).applied_to(large)
    tracemalloc.start()
    found.png(0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * 3000**2  # the source as floats would take 4 bytes a pixel
