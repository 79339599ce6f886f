"""TIFF, by tifffile: every page and channel, at any depth."""

import io
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import tifffile
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from adaptcore.core.errors import InputError
from adaptcore.files import File
from adaptcore.files.stored import Admit, CameraRaw, Stored

_RAW = (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
_COLOURS: dict[int, int] = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.SEPARATED: 4,
}


def read(file: File, most: int, admit: Admit) -> list[Stored] | None:
    """The first `most` pages, each whole or as its channels. None for what only Pillow converts, such as Lab."""
    with tifffile.TiffFile(io.BytesIO(file.data)) as tiff:
        every = _full_pages(tiff)
        pages = every[:most]
        if not all(map(_colours, pages)):
            return None
        admit(max(page.imagelength * page.imagewidth for page in pages), sum(page.nbytes for page in pages))
        labels = [[f"page {number}"] if len(every) > 1 else [] for number in range(1, len(pages) + 1)]
        parts = [part for page, label in zip(pages, labels, strict=True) for part in _parts(page, label, file)]
        return [replace(part, more_frames=len(every) > most) for part in parts]


def _full_pages(tiff: tifffile.TiffFile) -> list[tifffile.TiffPage]:
    """Without thumbnails and masks. A page's full size may lie in a directory beneath it."""
    families = [[page.aspage(), *(page.aspage().pages or ())] for page in tiff.pages]
    if any(page.photometric in _RAW or "DNGVersion" in page.tags for family in families for page in family):
        raise CameraRaw
    pages = [max(family, key=lambda page: page.imagelength * page.imagewidth) for family in families]
    return [page for page in pages if not (page.is_reduced or page.is_mask)] or pages[:1]


def _colours(page: tifffile.TiffPage) -> int | None:
    decoded_to_rgb = page.photometric == PHOTOMETRIC.YCBCR and page.compression == tifffile.COMPRESSION.JPEG
    return 3 if decoded_to_rgb else _COLOURS.get(page.photometric)


def _parts(page: tifffile.TiffPage, label: list[str], file: File) -> list[Stored]:
    """One picture, or one for each channel of a page whose samples are not colours."""
    if max(np.add(page.dataoffsets, page.databytecounts)) > len(file.data):
        raise InputError(f"{file.name} is damaged or cut off.")
    if page.imagedepth > 1:
        raise InputError(f"{file.name} is a volume. Save its slices as pages.")
    samples = page.asarray(maxworkers=1).reshape(page.shaped)[:, 0]
    samples = np.moveaxis(samples[..., 0], 0, 2) if len(samples) > 1 else samples[0]
    colours, bits = _colours(page) or 1, int(np.max(page.bitspersample))
    extra = page.extrasamples[0] if page.extrasamples else EXTRASAMPLE.UNASSALPHA if colours == 3 else None
    alpha = samples.shape[2] > colours and extra in (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        _invert(samples[..., : 1 if alpha else None], bits)
    if page.photometric == PHOTOMETRIC.PALETTE:
        samples, colours, bits, alpha = _palette(page)[samples[..., 0].astype(np.uint16)], 3, 8, False
    facts = {
        "alpha": alpha,
        "premultiplied": extra == EXTRASAMPLE.ASSOCALPHA,
        "profile": page.iccprofile,
        "orientation": page.tags.valueof("Orientation"),
        "black_level": _black_level(page),
    }
    if colours > 1 or alpha or samples.shape[2] == 1:
        return [Stored.of(samples[..., : colours + alpha], bits, part="".join(label), **facts)]
    names = [", ".join([*label, f"channel {i + 1}"]) for i in range(samples.shape[2])]
    return [Stored.of(samples[..., i], bits, part=name, **facts) for i, name in enumerate(names)]


def _invert(samples: np.ndarray, bits: int) -> None:
    if samples.dtype.kind == "b":
        np.invert(samples, out=samples)
    else:
        np.subtract(2**bits - 1 if samples.dtype.kind == "u" else max(1, samples.max()), samples, out=samples)


def _palette(page: tifffile.TiffPage) -> np.ndarray:
    """The format asks for 16-bit entries, but some programs write 8."""
    entries = np.asarray(page.colormap).T
    return (entries >> 8 if entries.max() > 255 else entries).astype(np.uint8)


def _black_level(page: tifffile.TiffPage) -> float | None:
    if (tag := page.tags.get("BlackLevel")) is None:
        return None
    values = np.ravel(tag.value)
    return float(np.mean(values[::2] / values[1::2] if tag.dtype == tifffile.DATATYPE.RATIONAL else values))


def encode(pages: Sequence[np.ndarray]) -> bytes:
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        for page in pages:
            writer.write(page, photometric="rgb" if page.ndim == 3 else "minisblack", metadata=None)
    return file.getvalue()
