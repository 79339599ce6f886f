"""Each family of picture files, handed to its decoder. The rarer decoders are imported on first use.

Pillow reads the everyday formats and their metadata, but only to 8 bits a colour. imagecodecs and OpenCV read the
deeper files of those formats, pi-heif reads HEIC, and tifffile reads TIFF.
"""

import io
import math
from contextlib import suppress
from typing import Any

import cv2
import numpy as np
from PIL import ExifTags, Image, PngImagePlugin, UnidentifiedImageError

from adaptcore.core.errors import InputError
from adaptcore.files import File
from adaptcore.files.stored import Admit, CameraRaw, Stored

MAX_PIXELS = 100_000_000
_PILLOW_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "TIFF", "BMP", "PPM", "JPEG2000")
FORMATS = (*_PILLOW_FORMATS, "HEIC")

# Pillow's own limits would warn below ours, and refuse an editor's long history of a picture.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY

_TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# Raws that do not say so in TIFF tags, by a mark and its place: Canon twice, Olympus, Panasonic and Fujifilm.
_RAW_MARKS = ((b"CR\x02\0", 8), (b"ftypcrx ", 4), (b"IIRO", 0), (b"IIU\0", 0), (b"FUJIFILMCCD-RAW", 0))
_PILLOW_BYTES = 4  # a pixel


def read(file: File, longest: int | None, most: int, admit: Admit) -> list[Stored]:
    """Up to `most` pages of a TIFF, or the first frame of anything else. A JPEG may be reduced towards `longest`."""
    if any(file.data.startswith(mark, at) for mark, at in _RAW_MARKS):
        raise CameraRaw
    if file.data.startswith(_TIFF_MARKS):
        from adaptcore.files import tiff

        if parts := tiff.read(file, most, admit):
            return parts
    try:
        image = Image.open(io.BytesIO(file.data), formats=_PILLOW_FORMATS)
    except UnidentifiedImageError:
        return [_heif(file, admit)]
    bits = _depth(image, file.data)
    return [_deep(image, file.data, bits, admit) if bits > 8 else _everyday(image, longest, admit)]


class _PillowRows:
    """Rows of a decoded picture, converted as they are asked for, so that no whole copy is made."""

    dtype = np.dtype(np.uint8)

    def __init__(self, image: Image.Image, mode: str) -> None:
        self.image, self.mode, self.shape = image, mode, (image.height, image.width, len(mode))

    def __getitem__(self, rows: slice) -> np.ndarray:
        top, bottom, _ = rows.indices(self.image.height)
        return np.atleast_3d(np.asarray(self.image.crop((0, top, self.image.width, bottom)).convert(self.mode)))


def _everyday(image: Image.Image, longest: int | None, admit: Admit) -> Stored:
    area = image.width * image.height
    if longest:
        shrink = longest / max(image.size)
        image.draft(None, (math.ceil(image.width * shrink), math.ceil(image.height * shrink)))
    admit(area, _PILLOW_BYTES * image.width * image.height)
    facts = _facts(image)
    facts["reduced"] = area / (image.width * image.height)
    if image.mode[0] in "IF":
        return Stored.of(np.asarray(image), **facts)
    alpha = image.has_transparency_data
    mode = "CMYK" if image.mode == "CMYK" else ("L" if image.mode in ("1", "L", "LA") else "RGB") + "A" * alpha
    return Stored(_PillowRows(image, mode), 255, alpha, **facts)


def _facts(image: Image.Image) -> dict[str, Any]:
    more_frames, orientation = getattr(image, "is_animated", False), 1
    image.load()  # some metadata follow the pixels
    with suppress(Exception):  # faulty EXIF data are common, and leave the pixels whole
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    return {"profile": image.info.get("icc_profile"), "orientation": orientation, "more_frames": more_frames}


def _depth(image: Image.Image, data: bytes) -> int:
    """Bits a sample, from the header, which Pillow reads but does not tell."""
    if image.format == "PNG":
        return data[24]  # in IHDR
    if image.format == "JPEG2000":
        return (data[data.index(b"\xff\x4f\xff\x51") + 42] & 0x7F) + 1  # Ssiz, in the SIZ marker
    if image.format == "AVIF":
        flags = data[data.index(b"av1C") + 6]
        return 12 if flags & 0x20 else 10 if flags & 0x40 else 8
    return _ppm_white(image).bit_length() if image.format == "PPM" and image.mode in ("I", "RGB") else 8


def _ppm_white(image: Image.Image) -> int:
    arguments = image.tile[0].args  # type: ignore[attr-defined]
    return int(arguments[1]) if isinstance(arguments, tuple) else 65535 if image.mode == "I" else 255


def _deep(image: Image.Image, data: bytes, bits: int, admit: Admit) -> Stored:
    import imagecodecs

    area = image.width * image.height
    # OpenJPEG works in 32 bits a sample; the other decoders take less.
    admit(area, area * len(image.getbands()) * (6 if image.format == "JPEG2000" else 4))
    profile = image.info.get("icc_profile")
    if image.format == "PNG":
        facts = _facts(image)
        image.close()
        return Stored.of(imagecodecs.png_decode(data), bits, **facts)
    if image.format == "AVIF":  # the decoder turns it upright
        frame = imagecodecs.avif_decode(data, 0)
        return Stored.of(frame, bits, profile=profile, more_frames=getattr(image, "is_animated", False))
    if image.format == "JPEG2000":
        return Stored.of(imagecodecs.jpeg2k_decode(data, planar=False), bits, alpha=image.has_transparency_data)
    samples, white = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED), _ppm_white(image)
    if samples is None:
        raise EOFError("its pixels end early")
    return Stored.of(np.atleast_3d(samples)[..., ::-1], white=white if white < 65535 else None)


def _heif(file: File, admit: Admit) -> Stored:
    import pi_heif

    if not pi_heif.is_supported(file.data):
        raise InputError(f"{file.name} is not a picture, or is damaged. It may be {', '.join(FORMATS)}.")
    if not _boxes_complete(file.data):
        raise InputError(f"{file.name} is damaged or cut off.")
    heif = pi_heif.open_heif(file.data, convert_hdr_to_8bit=False, hdr_to_16bit=False)
    area, bits = math.prod(heif.size), heif.info["bit_depth"]
    admit(area, 2 * area * _PILLOW_BYTES * math.ceil(bits / 8))  # libheif holds the planes beside the result
    facts = {"profile": heif.info.get("icc_profile"), "premultiplied": heif.premultiplied_alpha}
    samples = np.array(heif)  # upright already; a copy, because libheif frees its own with `heif`
    return Stored.of(samples, bits, more_frames=len(heif) > 1, **facts)


def _boxes_complete(data: bytes) -> bool:
    """libheif paints a cut-off file's missing tiles green instead of failing, so check the top-level sizes."""
    end = 0
    while end + 8 <= len(data):
        size, kind = int.from_bytes(data[end : end + 4]), data[end + 4 : end + 8]
        if size == 1:
            size = int.from_bytes(data[end + 8 : end + 16])
        if size < 8:  # 0 means "to the end of the file"
            return True
        end += size
        if kind == b"mdat" and end > len(data):
            return False
    return True
