import struct
import subprocess
import sys
import zlib
from contextlib import nullcontext

import cv2
import imagecodecs
import numpy as np
import pillow_heif
import pytest
from pictures import named, photographs, saved
from PIL import Image, ImageCms, JpegImagePlugin, PngImagePlugin

from adaptcore import InputError, load_image
from adaptcore.files import File, images, memory, raster, read_file

pillow_heif.register_heif_opener()  # to write test files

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


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def header_only(width, height):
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


DEEP = np.random.default_rng(0).integers(0, 65536, (16, 24, 3)).astype(np.uint16)
DEEP[0, :2] = [[65535] * 3, [0] * 3]


def ppm(levels, white):
    return f"P{levels.ndim + 3} 24 16 {white}\n".encode() + levels.astype(">u2").tobytes()


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize(
    ("bits", "write"),
    [
        (16, lambda levels: imagecodecs.jpeg2k_encode(levels, level=0)),
        (10, lambda levels: imagecodecs.jpeg2k_encode(levels, level=0, bitspersample=10, codecformat="j2k")),
        (16, lambda levels: ppm(levels, 65535)),
        (10, lambda levels: ppm(levels, 1023)),
        (10, lambda levels: imagecodecs.avif_encode(levels, level=100, bitspersample=10)),
        (12, lambda levels: imagecodecs.avif_encode(levels, level=100, bitspersample=12)),
    ],
)
def test_deep_formats_keep_every_bit(bits, write, colour):
    levels = np.ascontiguousarray(DEEP if colour else DEEP[..., 0]) >> (16 - bits)
    np.testing.assert_allclose(load_image(File("deep", bytes(write(levels)))), levels / (2**bits - 1), atol=1e-7)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("grey", [False, True])
def test_a_linear_profile_is_converted_whatever_its_name(dtype, grey):
    primaries = {"whitepoint": [0.3127, 0.329, 1], "primaries": [0.64, 0.33, 1, 0.3, 0.6, 1, 0.15, 0.06, 1]}
    profile = imagecodecs.cms_profile("gray", gamma=1) if grey else imagecodecs.cms_profile("rgb", gamma=1, **primaries)
    profile = profile.replace("RGB ".encode("utf-16-be"), "sRGB".encode("utf-16-be"))
    levels = np.ascontiguousarray(DEEP[..., 0] if grey else DEEP) >> (8 if dtype == np.uint8 else 0)
    data = imagecodecs.png_encode(levels.astype(dtype))
    data = data[:33] + chunk(b"iCCP", b"sRGB linear\0\0" + zlib.compress(profile)) + data[33:]
    light = levels / np.iinfo(dtype).max
    encoded = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    np.testing.assert_allclose(load_image(File("linear", data)), encoded, atol=0.004)


def test_an_srgb_profile_changes_nothing():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    np.testing.assert_array_equal(images.decode(read_file(saved(PHOTO, icc_profile=profile))).pixels, PHOTO)


@pytest.mark.parametrize("compress", [False, True])
def test_long_metadata_do_not_matter(compress):
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", "<history/>" * 200_000, zip=compress)
    assert distance(load_image(saved(PHOTO, pnginfo=text))) < 1e-6


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_mistyped_exif_tag_leaves_the_picture_upright(kind):
    orientation, resolution_as_text = struct.pack("<HHII", 0x112, 3, 1, 6), struct.pack("<HHI4s", 0x11A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + orientation + resolution_as_text + bytes(4)
    assert distance(load_image(saved(np.rot90(PHOTO), kind, exif=exif))) < 0.03


def test_sixteen_bits_are_turned_upright_and_put_on_white():
    exif = Image.Exif()
    exif[0x0112] = 6
    data = imagecodecs.png_encode(np.ascontiguousarray(np.rot90(np.dstack([DEEP, DEEP[::-1, :, 0]]))))
    data = data[:-12] + chunk(b"eXIf", exif.tobytes()[6:]) + data[-12:]
    opacity = DEEP[::-1, :, :1] / 65535
    np.testing.assert_allclose(load_image(File("deep", data)), DEEP / 65535 * opacity + 1 - opacity, atol=1e-5)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_transparency_takes_no_more_memory_than_an_opaque_picture(tmp_path):
    program = (
        "import re, sys; from adaptcore.files import images; images.as_picture(sys.argv[1], '');"
        "print(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])"
    )
    peaks = []
    for mode in ("RGB", "RGBA"):
        Image.new(mode, (4000, 4000), (9, 99, 199, 128)).save(tmp_path / "large.png", compress_level=1)
        peaks.append(int(subprocess.check_output([sys.executable, "-c", program, tmp_path / "large.png"])))
    assert peaks[1] < 1.1 * peaks[0]


def test_room_is_reserved_for_decoding(monkeypatch):
    asked = []
    monkeypatch.setattr(memory, "admission", lambda size: nullcontext(asked.append(size)))
    load_image(saved(PHOTO))
    assert len(asked) == 1
    assert 2 * PHOTO.nbytes < asked[0] < 5 * PHOTO.nbytes
