"""Pixel arrays: their types, colours and sizes."""

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.float32]


def to_float(pixels: np.ndarray) -> Pixels:
    if pixels.dtype.kind == "f":
        return np.ascontiguousarray(pixels, np.float32)
    return np.divide(pixels, np.float32(np.iinfo(pixels.dtype).max), dtype=np.float32)


def to_grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.float32)


def resize(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    if pixels.shape[:2] == (height, width):
        return pixels
    return cv2.resize(
        pixels, (width, height), interpolation=cv2.INTER_AREA if width < pixels.shape[1] else cv2.INTER_LINEAR
    )


def average(pixels: np.ndarray, size: int) -> np.ndarray:
    """The means of whole squares of this many pixels a side."""
    rows, columns = pixels.shape[0] // size, pixels.shape[1] // size
    pixels = pixels[: rows * size, : columns * size]
    while size % 2 == 0 and pixels.ndim == 2:  # the one case for which OpenCV has vector code
        size //= 2
        pixels = resize(pixels, columns * size, rows * size)
    return resize(pixels, columns, rows)


def shrink_to(pixels: np.ndarray, longest: int) -> np.ndarray:
    height, width = pixels.shape[:2]
    factor = min(1, longest / max(height, width))
    return resize(pixels, max(1, round(width * factor)), max(1, round(height * factor)))


def cover(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    """Cropped about the centre to this shape, then resized to it."""
    zoom = min(pixels.shape[0] / height, pixels.shape[1] / width)
    rows, columns = max(1, round(height * zoom)), max(1, round(width * zoom))
    top, left = (pixels.shape[0] - rows) // 2, (pixels.shape[1] - columns) // 2
    return resize(pixels[top : top + rows, left : left + columns], width, height)


def to_colour(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)


def to_levels(pixels: Pixels, deep: bool = False) -> np.ndarray:
    """Floats rounded and clipped to 8 bits, or 16 if `deep`."""
    rows, (white, depth) = pixels.reshape(len(pixels), -1), (65535, cv2.CV_16U) if deep else (255, cv2.CV_8U)
    return cv2.addWeighted(rows, white, rows, 0, 0, dtype=depth).reshape(pixels.shape)
