"""Reading and writing pictures."""

import io
import math
import os
import warnings
from dataclasses import dataclass
from typing import BinaryIO

import cv2
import numpy as np
import pillow_heif
from numpy.typing import ArrayLike
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from adaptcore.core import checks
from adaptcore.core.errors import InputError
from adaptcore.files import File, read_file
from adaptcore.files.raster import Pixels, shrink_to, to_float, to_levels

pillow_heif.register_heif_opener()

MAX_PIXELS = 100_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "TIFF", "BMP", "PPM", "JPEG2000")
_TIFF_BITS, _PNG_BITS = 258, 24  # a tag, and a byte of the header
_TOO_LARGE = f"is larger than the limit of {MAX_PIXELS // 10**6} megapixels"


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright pixels, (h, w) or (h, w, 3), in their own type: integers span its range and floats span 0 to 1.

    `scale` is the file's pixels to one of these, and `deep` means more than 8 bits.
    """

    pixels: np.ndarray
    name: str
    deep: bool = False
    notes: tuple[str, ...] = ()
    scale: float = 1.0


Source = Picture | File | str | os.PathLike[str] | BinaryIO | ArrayLike


def load_image(source: File | str | os.PathLike[str] | BinaryIO) -> Pixels:
    """Upright sRGB floats in [0, 1], (h, w) or (h, w, 3), with transparency on white.

    Anything that was left out or rescaled, such as further frames, is reported as a warning.
    """
    picture = decode(read_file(source))
    for note in picture.notes:
        warnings.warn(note, stacklevel=2)
    return to_float(picture.pixels)


def as_picture(source: Source, name: str, longest: int | None = None) -> Picture:
    """A file or an array as a Picture. `name` stands in when it has none of its own."""
    if isinstance(source, Picture):
        return source
    if isinstance(source, File | str | os.PathLike) or hasattr(source, "read"):
        return decode(read_file(source, name), longest)  # type: ignore[arg-type]
    pixels = checks.real_array(name, source)
    if pixels.ndim not in (2, 3) or pixels.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(f"{name} must have shape (h, w) or (h, w, 3), not {pixels.shape}.")
    if pixels.shape[0] * pixels.shape[1] > MAX_PIXELS:
        raise InputError(f"{name} {_TOO_LARGE}.")
    if pixels.dtype.kind != "f" and pixels.dtype not in (np.uint8, np.uint16):
        pixels = _fit_range(pixels, name)[0]
    return Picture(_on_white(pixels), name, deep=pixels.dtype != np.uint8)


def decode(file: File, longest: int | None = None) -> Picture:
    """Decode a file. With `longest`, reduce it to about that many pixels a side, which JPEG does cheaply."""
    name, notes = file.name, []
    try:
        with Image.open(io.BytesIO(file.data), formats=FORMATS) as image:
            area = image.width * image.height
            if area > MAX_PIXELS:
                raise InputError(f"{name} {_TOO_LARGE}.")
            if area == 1:
                raise InputError(f"{name} is a single pixel.")
            if image.format == "HEIF" and not _boxes_complete(file.data):
                raise InputError(f"{name} is damaged or cut off.")
            if getattr(image, "is_animated", False):
                notes.append(f"{name} holds several frames; the first is used.")
            if longest:
                shrink = longest / max(image.size)
                image.draft(None, (math.ceil(image.width * shrink), math.ceil(image.height * shrink)))
            pixels = _deep_colour(image, file.data)
            if pixels is None:
                pixels = _pillow_pixels(image)
    except UnidentifiedImageError:
        raise InputError(f"{name} is not a picture, or is damaged. It may be {', '.join(FORMATS)}.") from None
    except Image.DecompressionBombError:
        raise InputError(f"{name} {_TOO_LARGE}.") from None
    except InputError:
        raise
    except Exception as error:  # decoders raise anything from KeyError to SyntaxError on damaged data
        raise InputError(f"{name} is damaged or cut off: {str(error).strip()}") from None

    deep = pixels.dtype != np.uint8
    if deep:
        pixels, remarks = _fit_range(pixels, name)
        notes += remarks
    pixels = _on_white(pixels)
    if longest:
        pixels = shrink_to(pixels, longest)
    return Picture(pixels, name, deep, tuple(notes), math.sqrt(area / (pixels.shape[0] * pixels.shape[1])))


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


def _pillow_pixels(image: Image.Image) -> np.ndarray:
    profile = image.info.get("icc_profile")
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode[0] in "IF":
        pixels = np.asarray(image)
        pixels = pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
        hidden = image.info.get("transparency")
        return pixels if hidden is None else np.where(pixels == hidden, np.uint16(65535), pixels)
    grey = image.mode in ("1", "L", "LA")
    mode = ("L" if grey else "RGB") + ("A" if image.has_transparency_data else "")
    if profile and not grey:
        source = image if image.mode in ("CMYK", mode) else image.convert(mode)
        try:
            own = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "sRGB" not in ImageCms.getProfileDescription(own):
                return np.asarray(
                    ImageCms.profileToProfile(source, own, ImageCms.createProfile("sRGB"), outputMode=mode)
                )
        except (OSError, ImageCms.PyCMSError):
            pass  # viewers ignore a broken profile too
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _deep_colour(image: Image.Image, data: bytes) -> np.ndarray | None:
    """The pixels of a file that Pillow would cut to 8 bits a channel; None for any other."""
    if image.format == "HEIF" and image.info["bit_depth"] > 8:
        return np.array(pillow_heif.open_heif(data, convert_hdr_to_8bit=False))
    bits = data[_PNG_BITS] if image.format == "PNG" else np.max(getattr(image, "tag_v2", {}).get(_TIFF_BITS, 8))
    if bits <= 8 or image.mode not in ("RGB", "RGBA"):
        return None
    image.load()  # Pillow is the stricter judge of damage
    flags = cv2.IMREAD_UNCHANGED if image.has_transparency_data else cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        return None
    return cv2.cvtColor(pixels, cv2.COLOR_BGRA2RGBA if pixels.shape[2] == 4 else cv2.COLOR_BGR2RGB)


def _fit_range(pixels: np.ndarray, name: str) -> tuple[np.ndarray, list[str]]:
    """Deep data that do not fill their type's range, or overflow 0 to 1, brought into it."""
    low, high = min(0.0, float(pixels.min())), float(pixels.max())
    if not math.isfinite(high) or not np.isfinite(pixels.min()):
        raise InputError(f"{name} contains NaN or infinity.")
    if pixels.dtype.kind == "f":
        if low == 0 and high <= 1:
            return pixels, []
    elif pixels.dtype == np.uint16 and high > 4095:
        return pixels, []
    else:
        high = next((full for full in (255, 4095, 65535) if high <= full), high)
    scaled = (pixels.astype(np.float32) - low) / np.float32(high - low or 1)
    return scaled, [] if (low, high) == (0, 65535) else [f"{name}: {low:g} is taken as black and {high:g} as white."]


def _on_white(pixels: np.ndarray) -> np.ndarray:
    if pixels.ndim == 3 and pixels.shape[2] in (2, 4):
        alpha, pixels = to_float(pixels[..., -1:]), pixels[..., :-1]
        if alpha.min() < 1:
            pixels = to_float(pixels) * alpha + (1 - alpha)
    return pixels[..., 0] if pixels.shape[2:] == (1,) else pixels


def encode(pixels: Pixels, suffix: str = ".png", deep: bool = False) -> bytes:
    """Floats in [0, 1] as the bytes of a file. 8-bit levels are taken as they are."""
    levels = pixels if pixels.dtype == np.uint8 else to_levels(pixels, deep)
    levels = cv2.cvtColor(levels, cv2.COLOR_RGB2BGR) if levels.ndim == 3 else levels
    return cv2.imencode(suffix, levels, [cv2.IMWRITE_JPEG_QUALITY, 80] if suffix == ".jpg" else [])[1].tobytes()
