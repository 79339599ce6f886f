"""Reading and writing pictures."""

import math
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from adaptcore.core import checks
from adaptcore.core.errors import InputError
from adaptcore.files import File, FileSource, decoders, is_file, memory, read_file
from adaptcore.files.decoders import MAX_PIXELS
from adaptcore.files.raster import Pixels, shrink_to, to_float, to_levels
from adaptcore.files.stored import Admit, CameraRaw, Stored, develop, span_of

MAX_PAGES = 16
MAX_DECODED_BYTES = 2_400_000_000  # over all pages and channels: two pages of float RGB at the largest size

_TOO_LARGE = f"is larger than the limit of {MAX_PIXELS // 10**6} megapixels"
_PEAK_OVER_DECODED = 3  # the decoded samples, and their developed form, in which 16 bits can become 32
# For each of EXIF's orientations: whether to swap rows with columns, and then OpenCV's code for the flip.
_TURNS = {2: (False, 1), 3: (False, -1), 4: (False, 0), 5: (True, None), 6: (True, 1), 7: (True, -1), 8: (True, 0)}


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright pixels, (h, w) or (h, w, 3), in their own type: integers span its range and floats span 0 to 1.

    `scale` is the file's pixels to one of these, and `deep` means more than 8 bits.
    `black` is the level of no light, from 0 to 1, if the file states one. It is not subtracted.
    """

    pixels: np.ndarray
    name: str
    deep: bool = False
    notes: tuple[str, ...] = ()
    scale: float = 1.0
    black: float | None = None


Source = Picture | FileSource | ArrayLike


def load_image(source: FileSource) -> Pixels:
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
    if is_file(source):
        return decode(read_file(source, name), longest)
    pixels = checks.real_array(name, source)  # type: ignore[arg-type]
    if pixels.ndim not in (2, 3) or pixels.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(f"{name} must have shape (h, w) or (h, w, 3), not {pixels.shape}.")
    if pixels.shape[0] * pixels.shape[1] > MAX_PIXELS:
        raise InputError(f"{name} {_TOO_LARGE}.")
    if pixels.shape[2:] != (4,) and (pixels.dtype.kind == "f" or pixels.dtype in (np.uint8, np.uint16)):
        return Picture(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels, name, deep=pixels.dtype != np.uint8)
    stored = Stored.of(pixels)
    return Picture(develop(stored, span_of([stored], name)), name, deep=pixels.itemsize > 1)


def as_pictures(source: Source, name: str, longest: int | None = None) -> list[Picture]:
    """Like `as_picture`, but with every page or channel of a TIFF."""
    return decode_all(read_file(source, name), longest) if is_file(source) else [as_picture(source, name)]


def decode(file: File, longest: int | None = None) -> Picture:
    """A file's first picture. With `longest`, reduced to about that many pixels a side, which JPEG does cheaply."""
    return _decode(file, longest, every=False)[0]


def decode_all(file: File, longest: int | None = None) -> list[Picture]:
    """The pages of a TIFF, or its channels if they are not colours. Of any other file, the first frame."""
    return _decode(file, longest, every=True)


def _decode(file: File, longest: int | None, every: bool) -> list[Picture]:
    with ExitStack() as held:

        def admit(area: int, size: int) -> None:
            _check_size(file.name, area, size)
            held.enter_context(memory.reserve(_PEAK_OVER_DECODED * size))

        parts = _read(file, longest, MAX_PAGES if every else 1, admit)
        pictures, turns = _developed(parts, file.name, longest, every), [part.orientation for part in parts]
        del parts  # turning makes a copy, for which this frees the room
        return [replace(one, pixels=_upright(one.pixels, turn)) for one, turn in zip(pictures, turns, strict=False)]


def _check_size(name: str, area: int, size: int) -> None:
    if area > MAX_PIXELS:
        raise InputError(f"{name} {_TOO_LARGE}.")
    if size > MAX_DECODED_BYTES:
        raise InputError(f"{name} unpacks to more than the limit of {MAX_DECODED_BYTES / 1e9:g} GB.")
    if area == 1:
        raise InputError(f"{name} is a single pixel.")


def _read(file: File, longest: int | None, most: int, admit: Admit) -> list[Stored]:
    try:
        return decoders.read(file, longest, most, admit)
    except CameraRaw:
        raise InputError(f"{file.name} is a camera's raw file. Export it as a 16-bit TIFF, and use that.") from None
    except Image.DecompressionBombError:
        raise InputError(f"{file.name} {_TOO_LARGE}.") from None
    except (InputError, MemoryError, ImportError):
        raise
    except Exception as error:  # decoders raise anything from KeyError to SyntaxError on damaged data
        raise InputError(f"{file.name} is damaged or cut off: {str(error).strip()}") from None


def _developed(parts: list[Stored], name: str, longest: int | None, every: bool) -> list[Picture]:
    if every and parts[0].part and (len(parts) > MAX_PAGES or parts[0].more_frames):
        raise InputError(f"{name} holds more than the limit of {MAX_PAGES} pages or channels.")
    unused, pictures = parts[0].more_frames or (len(parts) > 1 and not every), []
    for part in parts if every else parts[:1]:
        dtype, notes = part.samples.dtype, [f"{name} holds several frames; the first is used."] * unused
        low, high = span = span_of([other for other in parts if other.samples.dtype == dtype], name)
        if not part.white and span != (0, 1 if dtype.kind == "f" else 65535):
            notes.append(f"{name}: {low:g} is taken as black and {high:g} as white.")
        pixels = shrink_to(develop(part, span), longest or MAX_PIXELS)
        scale = math.sqrt(part.reduced * math.prod(part.samples.shape[:2]) / math.prod(pixels.shape[:2]))
        black = None if part.black_level is None else (part.black_level - low) / (high - low)
        label = f"{name}, {part.part}" if every and part.part else name
        pictures.append(Picture(np.ascontiguousarray(pixels), label, pixels.itemsize > 1, tuple(notes), scale, black))
    return pictures


def _upright(pixels: np.ndarray, orientation: object) -> np.ndarray:
    swap, flip = _TURNS.get(orientation, (False, None)) if isinstance(orientation, int) else (False, None)
    pixels = cv2.transpose(pixels) if swap else pixels
    return pixels if flip is None else cv2.flip(pixels, flip, pixels if swap else None)


def encode(pixels: Pixels, suffix: str = ".png", deep: bool = False) -> bytes:
    """Floats in [0, 1] as the bytes of a file. Levels of 8 or 16 bits are taken as they are."""
    levels = pixels if pixels.dtype.kind == "u" else to_levels(pixels, deep)
    levels = cv2.cvtColor(levels, cv2.COLOR_RGB2BGR) if levels.ndim == 3 else levels
    return cv2.imencode(suffix, levels, [cv2.IMWRITE_JPEG_QUALITY, 80] if suffix == ".jpg" else [])[1].tobytes()


def encode_tiff(pages: Sequence[np.ndarray]) -> bytes:
    """A page for each array, in its own type: uint8, uint16 or float32."""
    from adaptcore.files import tiff

    return tiff.encode(pages)
