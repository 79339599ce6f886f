import numpy as np
import pytest
from pictures import mix, named, photographs, saved

from adaptcore import catalog, load_image
from adaptcore.files import raster, read_file
from adaptcore.ica import photo_examples, photo_inputs
from adaptcore.ica.photo_experiment import Settings, run

SCENES = photographs("coffee", "camera")


def uploads(pictures):
    return [photo_inputs.read(read_file(saved(one, compress_level=1))) for one in pictures]


@pytest.mark.parametrize("kind", photo_examples.KINDS)
def test_every_example_has_the_verdict_that_its_title_promises(kind):
    result = run(Settings(given="example", example=kind))
    assert result.ok == (kind != "alike")
    assert len(catalog.files(result)) == 2
    assert result.tables() and result.scores() and catalog.board(result).panels


def test_an_identity_matrix_mixes_nothing():
    result = run(Settings(mixing=(1, 0, 0, 1)))
    assert result.ok
    assert result.summary.startswith("This matrix mixes nothing")


@pytest.mark.parametrize("given", ["mixed", "clean"])
def test_the_file_is_the_preview_at_full_size(given):
    large = [raster.resize(one, 2000, 500) for one in (mix(SCENES) if given == "mixed" else raster.to_levels(SCENES))]
    result = run(Settings(given=given, format="tif"), uploads(large))
    for playhead in (0.0, 1.0):
        shown = result.at(playhead)["edges"].sources[1]
        full = load_image(named(catalog.files(result, playhead)["source-2.tif"](), "out"))
        assert shown.shape[1] < full.shape[1] == 2000
        assert np.abs(raster.resize(full, *shown.shape[::-1]) - shown).mean() < 0.005


def test_a_panorama_keeps_enough_rows_in_its_preview():
    assert len(uploads([np.tile(mix(SCENES)[0][:100], (1, 103))])[0].previews[0].pixels) >= 32
