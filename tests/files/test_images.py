import struct
import zlib

import cv2
import numpy as np
import pytest
from pictures import named, photographs, saved
from PIL import Image, ImageCms, JpegImagePlugin

from adaptcore import InputError, load_image
from adaptcore.files import images, raster, read_file

PHOTO = raster.to_levels(photographs("coffee", side=96, colour=True)[0][:64])
UNDO = {
    2: "FLIP_LEFT_RIGHT",
    3: "ROTATE_180",
    4: "FLIP_TOP_BOTTOM",
    5: "TRANSPOSE",
    6: "ROTATE_90",
    7: "TRANSVERSE",
    8: "ROTATE_270",
}


def distance(loaded):
    return np.abs(loaded - PHOTO / 255).mean()


@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "AVIF", "TIFF"])
@pytest.mark.parametrize("orientation", UNDO)
def test_exif_orientation_gives_an_upright_picture(kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    assert (
        distance(
            load_image(saved(Image.fromarray(PHOTO).transpose(Image.Transpose[UNDO[orientation]]), kind, exif=exif))
        )
        < 0.03
    )


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("colour", [False, True])
def test_sixteen_bits_keep_their_depth(suffix, colour):
    ramp = np.array([[0, 16384, 32768, 65535], [1, 2, 3, 4]], np.uint16)
    ramp = np.dstack([ramp, ramp[::-1], ramp // 2]) if colour else ramp
    file = named(cv2.imencode(suffix, ramp[..., ::-1] if colour else ramp)[1].tobytes(), "ramp")
    np.testing.assert_allclose(load_image(file), ramp / 65535, atol=1e-7)


def test_float_tiff_and_twelve_bit_data_are_usable(rng):
    floats = rng.random((8, 8), np.float32)
    np.testing.assert_array_equal(load_image(saved(floats, "TIFF")), floats)
    twelve = rng.integers(0, 4096, (8, 8)).astype(np.uint16)
    with pytest.warns(UserWarning, match="4095 as white"):
        np.testing.assert_allclose(load_image(saved(twelve, "TIFF")), twelve / 4095, atol=1e-7)


def test_transparency_is_composited_on_white():
    pixels = np.array([[[255, 0, 0, 0], [0, 0, 0, 51], [0, 255, 0, 255]]], np.uint8)
    np.testing.assert_allclose(load_image(saved(pixels)), [[[1, 1, 1], [0.8, 0.8, 0.8], [0, 1, 0]]], atol=1e-6)


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        ("RGB", "HEIF", {}),
        ("CMYK", "JPEG", {}),
        ("P", "PNG", {}),
        ("RGB", "JPEG", {"progressive": True}),
        ("RGB", "BMP", {}),
    ],
)
def test_ordinary_formats_keep_their_colours(mode, kind, options):
    assert (
        distance(
            load_image(saved(Image.fromarray(PHOTO).convert(mode, palette=Image.Palette.ADAPTIVE), kind, **options))
        )
        < 0.03
    )


def test_a_colour_profile_is_applied_and_a_broken_one_ignored():
    swapped = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    red, blue = swapped.index(b"rXYZ"), swapped.index(b"bXYZ")
    swapped[red], swapped[blue] = swapped[blue], swapped[red]
    profile = bytes(swapped).replace("sRGB".encode("utf-16-be"), "mine".encode("utf-16-be"))
    assert distance(load_image(saved(PHOTO[..., ::-1].copy(), icc_profile=profile))) < 0.01
    assert distance(load_image(saved(PHOTO, icc_profile=b"nonsense"))) < 1e-6


@pytest.mark.parametrize("kind", ["GIF", "MPO", "TIFF"])
def test_the_first_frame_is_used_and_the_user_is_told(kind):
    with pytest.warns(UserWarning, match="several frames"):
        assert (
            distance(load_image(saved(PHOTO, kind, save_all=True, append_images=[Image.fromarray(255 - PHOTO)]))) < 0.03
        )


def test_a_preview_of_a_large_jpeg_decodes_only_a_fraction(monkeypatch):
    file, decoded, load = saved(np.zeros((6000, 8000), np.uint8), "JPEG"), [], JpegImagePlugin.JpegImageFile.load
    monkeypatch.setattr(
        JpegImagePlugin.JpegImageFile, "load", lambda image: (decoded.append(image.size), load(image))[1]
    )
    picture = images.decode(read_file(file), longest=1000)
    assert (picture.pixels.shape, picture.scale, set(decoded)) == ((750, 1000), 8, {(1000, 750)})


def header_only(width, height):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
        + chunk(b"IDAT", b"")
    )


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"just some words", "is not a picture"),
        (saved(PHOTO, "JPEG").getvalue()[:-600], "is damaged or cut off"),
        (saved(PHOTO, "HEIF").getvalue()[:-200], "is damaged or cut off"),
        (saved(PHOTO[:1, :1]).getvalue(), "is a single pixel"),
        (saved(np.full((4, 4), np.nan, np.float32), "TIFF").getvalue(), "contains NaN"),
        (header_only(11_000, 10_000), "is larger than the limit of 100 megapixels"),
        (header_only(60_000, 60_000), "is larger than the limit of 100 megapixels"),
    ],
    ids=range(8),
)
def test_refusals_name_the_file_and_the_cause(data, cause):
    with pytest.raises(InputError, match=f"mine.png {cause}"):
        load_image(named(data, "mine.png"))
