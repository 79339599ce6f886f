"""A picture as its file stores it, and developing that into opaque sRGB, a strip at a time."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from adaptcore.core.errors import InputError
from adaptcore.files.raster import to_levels

STRIP_PIXELS = 2**18
_USUAL_WHITES = (255, 4095, 65535)  # cameras put 8 or 12 bits in a 16-bit file without saying so

# A decoder calls this with a picture's area and the bytes that it will decode, before it does.
Admit = Callable[[int, int], None]


class CameraRaw(Exception):
    """The file holds a sensor's readings, and at best a preview of the picture."""


class Rows(Protocol):
    """An array, or something that makes its rows on demand."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype: ...

    def __getitem__(self, rows: slice, /) -> Any: ...


@dataclass(frozen=True)
class Stored:
    """`samples` is (h, w, n): grey, RGB or CMYK, and then opacity if `alpha`.

    `white` is the full scale, or None if only the data can tell. `orientation` is EXIF's number.
    `part` names one of several pages or channels. `reduced` is how many of the file's pixels make one of these.
    """

    samples: Rows
    white: float | None = None
    alpha: bool = False
    premultiplied: bool = False
    profile: bytes | None = None
    orientation: object = 1
    black_level: float | None = None
    part: str = ""
    more_frames: bool = False
    reduced: float = 1.0

    @classmethod
    def of(cls, samples: np.ndarray, bits: int | None = None, **facts: Any) -> "Stored":
        """Grey or RGB, with or without opacity. A depth of 16 bits says nothing, as it is the usual container."""
        samples = np.atleast_3d(samples)
        bits = {"bool": 1, "uint8": bits or 8, "uint16": bits}.get(samples.dtype.name)
        white = 2**bits - 1 if bits and bits < 16 else None
        facts = {"white": white, "alpha": samples.shape[2] in (2, 4)} | facts
        return cls(samples, **facts)

    @property
    def colours(self) -> int:
        return self.samples.shape[2] - self.alpha


class Span(NamedTuple):
    low: float
    high: float


def span_of(pages: Sequence[Stored], name: str) -> Span:
    """The values that stand for black and white. The pages of a file share them, so that they stay comparable."""
    if stated := max(page.white or 0 for page in pages):
        return Span(0, stated)
    colours = [page.samples[:][..., : page.colours] for page in pages]
    extremes = np.array([(colour.min(), colour.max()) for colour in colours], float)
    if not np.isfinite(extremes).all():
        raise InputError(f"{name} contains NaN or infinity.")
    low, high = min(0.0, extremes.min()), extremes.max()
    if pages[0].samples.dtype.kind == "f":
        return Span(low, max(high, 1.0) if low == 0 else high if high > low else 0.0)
    return Span(low, next((white for white in _USUAL_WHITES if high <= white), high))


def develop(stored: Stored, span: Span) -> np.ndarray:
    """Opaque sRGB, (h, w) or (h, w, 3). Integers that span their type keep it; all else becomes float32."""
    samples, grey = stored.samples, stored.colours == 1
    height, width = samples.shape[:2]
    dtype: np.dtype = np.dtype(np.uint8 if stored.white and stored.white <= 255 else np.float32)
    dtype = np.dtype(np.uint16) if span == (0, 65535) else dtype
    to_srgb = _colour_transform(stored)
    fills_type = dtype == samples.dtype and span == (0, 1 if dtype.kind == "f" else np.iinfo(dtype).max)
    if fills_type and not (stored.alpha or to_srgb) and isinstance(samples, np.ndarray):
        return samples[..., 0] if grey else samples

    opaque = _opaque_level(stored, span)
    pixels, step = np.empty((height, width, 1 if grey else 3), dtype), math.ceil(STRIP_PIXELS / width)
    for top in range(0, height, step):
        strip = samples[top : top + step]
        colour, alpha = strip[..., : stored.colours], strip[..., stored.colours :]
        colour = colour if fills_type else _as_type((colour.astype(np.float32) - span.low) / np.ptp(span), dtype)
        opacity = alpha / np.float32(opaque) if alpha.min(initial=opaque) < opaque else None
        if opacity is not None and stored.premultiplied:
            colour = _as_type(_fraction(colour) / np.where(opacity > 0, opacity, 1), dtype)
        if to_srgb:
            colour = to_srgb(colour)
        if opacity is not None:
            colour = _as_type(1 - (1 - _fraction(colour)) * opacity.clip(0, 1), dtype)
        pixels[top : top + step] = colour
    return pixels[..., 0] if grey else pixels


def _opaque_level(stored: Stored, span: Span) -> float:
    """Beside 12-bit colours in a 16-bit file, opacity may have either depth."""
    if stored.white or not stored.alpha:
        return stored.white or 1
    most, floats = stored.samples[:][..., -1].max(), stored.samples.dtype.kind == "f"
    return next((level for level in (*[1] * floats, int(span.high), 65535) if most <= level), most)


def _fraction(values: np.ndarray) -> np.ndarray:
    return values if values.dtype.kind == "f" else values / np.float32(np.iinfo(values.dtype).max)


def _as_type(fraction: np.ndarray, dtype: np.dtype) -> np.ndarray:
    fraction = fraction.astype(np.float32, copy=False)
    return fraction.clip(0, 1) if dtype.kind == "f" else to_levels(fraction, deep=dtype == np.uint16)


def _colour_transform(stored: Stored) -> Callable[[np.ndarray], np.ndarray] | None:
    """From the file's colours to sRGB, in the same type. None if they are sRGB already."""
    space, profile = {1: "gray", 3: "rgb", 4: "cmyk"}[stored.colours], stored.profile
    without_profile = _plain_inks if space == "cmyk" else None
    if not profile:
        return without_profile
    import imagecodecs

    convert = partial(imagecodecs.cms_transform, profile=profile, outprofile=imagecodecs.cms_profile("srgb"))

    @cache
    def greys(dtype: np.dtype) -> np.ndarray:
        """Every level, converted exactly: Little CMS's quick way is coarse in dark greys."""
        levels, exact = np.arange(np.iinfo(dtype).max + 1, dtype=dtype), imagecodecs.CMS.FLAGS.NOOPTIMIZE
        return convert(levels[None], colorspace="gray", outcolorspace="rgb", flags=exact)[0, :, 0]

    def transform(colour: np.ndarray) -> np.ndarray:
        levels = np.ascontiguousarray(to_levels(colour, deep=True) if colour.dtype.kind == "f" else colour)
        srgb = (
            greys(levels.dtype)[levels] if space == "gray" else convert(levels, colorspace=space, outcolorspace="rgb")
        )
        return _fraction(srgb) if colour.dtype.kind == "f" else srgb

    # A profile is judged by what it does, since its name can be anything.
    probe = np.random.default_rng(0).integers(256, size=(16, 16, stored.colours))
    try:
        moved = transform(probe.astype(np.uint8))
    except (imagecodecs.CmsError, ValueError):
        return without_profile  # viewers ignore a broken profile too
    return transform if space == "cmyk" or np.abs(moved - probe).max() > 1 else None


def _plain_inks(inks: np.ndarray) -> np.ndarray:
    light = 1 - _fraction(inks)
    return _as_type(light[..., :3] * light[..., 3:], inks.dtype)
