import io

import numpy as np
import pytest
import tifffile
from pictures import saved
from PIL import Image

from adaptcore import InputError, load_image
from adaptcore.files import File, images

LEVELS = np.random.default_rng(0).integers(0, 65536, (32, 48, 3)).astype(np.uint16)
COLOUR, GREY = LEVELS / 65535, LEVELS[..., 0] / 65535
BYTES = (LEVELS >> 8).astype(np.uint8)
OPACITY = np.linspace(0, 1, 32 * 48).reshape(32, 48, 1)
PLANES = {"planarconfig": "separate"}


def tiff(*pages, **options):
    file = io.BytesIO()
    with tifffile.TiffWriter(file, **{key: options.pop(key) for key in ("byteorder", "imagej") if key in options}) as f:
        for page in pages:
            page, own = page if isinstance(page, tuple) else (page, {})
            f.write(page, **options | own)
    return File("mine.tif", file.getvalue())


def levels(fractions, white=65535):
    return np.rint(fractions * white).astype(np.uint16)


@pytest.mark.parametrize(
    ("file", "picture"),
    [
        (tiff(np.moveaxis(LEVELS, 2, 0), photometric="rgb", **PLANES), COLOUR),
        (tiff(LEVELS, photometric="rgb", byteorder=">", tile=(16, 16), compression="lzw", predictor=True), COLOUR),
        (tiff(COLOUR.astype(np.float32), photometric="rgb"), COLOUR),
        (tiff(COLOUR, photometric="rgb"), COLOUR),
        (tiff(GREY.astype(np.float16)), GREY.astype(np.float16)),
        (tiff(65535 - LEVELS[..., 0], photometric="miniswhite"), GREY),
        (tiff(255 - BYTES[..., 0], photometric="miniswhite"), BYTES[..., 0] / 255),
        (tiff(1 - GREY, photometric="miniswhite"), GREY),
        (tiff(GREY < 0.5, photometric="miniswhite"), GREY >= 0.5),
        (tiff(GREY >= 0.5, photometric="minisblack"), GREY >= 0.5),
        (tiff(BYTES[..., 0], photometric="palette", colormap=np.tile(levels(np.linspace(1, 0, 256)), (3, 1))),
         np.dstack([1 - BYTES[..., 0] / 255] * 3)),
        (tiff(np.dstack([65535 - LEVELS, 0 * LEVELS[..., 0]]), photometric="separated"), COLOUR),
        (tiff(np.dstack([LEVELS, 0 * LEVELS[..., 0]]), photometric="rgb", extrasamples=["unspecified"]), COLOUR),
        (tiff((BYTES[::4, ::4], {"subfiletype": 1}), LEVELS, photometric="rgb"), COLOUR),
        (tiff((BYTES[::4, ::4], {"subfiletype": 1, "subifds": 1}), LEVELS, photometric="rgb"), COLOUR),
    ],
    ids=range(15),
)  # fmt: skip
@pytest.mark.filterwarnings("error")
def test_every_layout_gives_the_picture(file, picture):
    np.testing.assert_allclose(load_image(file), picture, atol=2e-5)


@pytest.mark.parametrize(
    ("mode", "options"),
    [("YCbCr", {}), ("YCbCr", {"compression": "jpeg"}), ("LAB", {}), ("RGB", {"compression": "jpeg"})],
)
def test_other_colour_spaces(mode, options):
    flat = Image.new("RGB", (32, 32), (200, 90, 40))
    assert np.abs(load_image(saved(flat.convert(mode), "TIFF", **options)) * 255 - flat).max() < 4


@pytest.mark.filterwarnings("ignore:.*4095 as white")
@pytest.mark.parametrize(("white", "opaque"), [(65535, 65535), (4095, 65535), (4095, 4095)])
@pytest.mark.parametrize("premultiplied", [False, True])
def test_opacity_at_every_depth(white, opaque, premultiplied):
    stored = np.dstack([levels(COLOUR * (OPACITY if premultiplied else 1), white), levels(OPACITY, opaque)])
    file = tiff(stored, photometric="rgb", extrasamples=["assocalpha" if premultiplied else "unassalpha"])
    np.testing.assert_allclose(load_image(file), COLOUR * OPACITY + 1 - OPACITY, atol=2 / white)


@pytest.mark.parametrize(
    ("file", "part"),
    [
        (tiff(LEVELS[..., 0], LEVELS[..., 1] // 100), "page"),
        (tiff(np.stack([LEVELS[..., 0], LEVELS[..., 1] // 100]), imagej=True, metadata={"axes": "CYX"}), "page"),
        (tiff(np.stack([LEVELS[..., 0], LEVELS[..., 1] // 100]), photometric="minisblack", **PLANES), "channel"),
        (tiff(LEVELS[..., :2] // np.uint16([1, 100]), photometric="minisblack", planarconfig="contig"), "channel"),
    ],
    ids=range(4),
)
def test_pages_and_channels_are_pictures_on_one_scale(file, part):
    first, second = images.as_pictures(file, "")
    assert (first.name, second.name, second.notes) == (f"mine.tif, {part} 1", f"mine.tif, {part} 2", ())
    np.testing.assert_array_equal(first.pixels, LEVELS[..., 0])
    np.testing.assert_array_equal(second.pixels, LEVELS[..., 1] // 100)
    assert images.decode(file).notes == ("mine.tif holds several frames; the first is used.",)


@pytest.mark.parametrize("tag", [(50714, "H", 1, 512), (50714, "2I", 1, (1024, 2)), (50714, "H", 3, (512,) * 3)])
def test_a_stated_black_level_is_reported(tag):
    assert images.decode(tiff(LEVELS, photometric="rgb", extratags=[tag])).black == pytest.approx(512 / 65535)
    assert images.decode(tiff(LEVELS, photometric="rgb")).black is None


def test_written_pages_are_read_back_by_pillow():
    pages = [BYTES, LEVELS[..., 0], GREY.astype(np.float32)]
    with Image.open(io.BytesIO(images.encode_tiff(pages))) as image:
        for number, page in enumerate(pages):
            image.seek(number)
            np.testing.assert_array_equal(image, page)


PREVIEW = (BYTES, {"photometric": "rgb", "subfiletype": 1, "subifds": 1})


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (tiff(PREVIEW, (LEVELS[..., 0], {"photometric": "cfa"})), "is a camera's raw file. Export it"),
        (tiff(BYTES, photometric="rgb", extratags=[(50706, "B", 4, (1, 4, 0, 0))]), "is a camera's raw file"),
        (File("mine.tif", b"II*\0\x10\0\0\0CR\x02\0" + bytes(99)), "is a camera's raw file"),
        (tiff(*[BYTES[..., 0]] * 17), "holds more than the limit of 16 pages"),
        (File("mine.tif", tiff(LEVELS, photometric="rgb").data[:-99]), "is damaged or cut off"),
        (File("mine.tif", saved(BYTES, "TIFF", compression="tiff_lzw").getvalue()[:999]), "is damaged or cut off"),
    ],
    ids=range(6),
)
def test_refusals_name_the_file_and_the_cause(file, cause):
    with pytest.raises(InputError, match=f"mine.tif {cause}"):
        images.decode_all(file)
