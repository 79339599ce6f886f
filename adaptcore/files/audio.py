"""Reading and writing sound."""

import io
import os
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
import soundfile
from numpy.typing import ArrayLike

from adaptcore.core import checks
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.files import File, read_file

MAX_SAMPLES = 30_000_000  # ten minutes at 48 kHz

Source = File | str | os.PathLike[str] | BinaryIO | ArrayLike


@dataclass(frozen=True, eq=False)
class Sound:
    """One channel, with full scale at ±1. An array has no rate."""

    samples: Floats
    rate: int | None
    name: str
    notes: tuple[str, ...]


def as_sound(source: Source, name: str) -> Sound:
    """A file that soundfile reads, or an array with a row for each instant. `name` stands in when it has none."""
    if isinstance(source, File | str | os.PathLike) or hasattr(source, "read"):
        file = read_file(source, name)  # type: ignore[arg-type]
        name, (channels, rate) = file.name, _decode(file)
    else:
        channels, rate = checks.real_array(name, source), None
        _check_length(name, len(np.atleast_1d(channels)))
        if channels.dtype.kind in "iu" and channels.itemsize <= 4:
            half = 2.0 ** (8 * channels.itemsize - 1)
            channels = channels / half - (channels.dtype.kind == "u")
    if channels.ndim != 2:
        return Sound(checks.finite_array(name, channels, 1), rate, name, ())
    if rate is None and channels.shape[1] > channels.shape[0]:
        raise InputError(f"{name} has shape {channels.shape}; it needs a row for each instant.")
    samples, count = checks.finite_array(name, channels.mean(axis=1, dtype=float), 1), channels.shape[1]
    if count == 1:
        return Sound(samples, rate, name, ())
    power = np.einsum("ij,ij->j", channels, channels, dtype=float)
    if samples @ samples < 0.1 * power.max() / count**2:
        note = f"The {count} channels of {name} cancel each other, so only the loudest is used."
        return Sound(channels[:, power.argmax()].astype(float), rate, name, (note,))
    return Sound(samples, rate, name, (f"The {count} channels of {name} were averaged.",))


def resample(sound: Sound, rate: int) -> Floats:
    from scipy.signal import resample_poly  # slow to import, and rarely needed

    _check_length(f"{sound.name}, at {rate} Hz,", sound.samples.size * rate / (sound.rate or rate))
    return resample_poly(sound.samples, rate, sound.rate or rate, window=("kaiser", 8.0))


def _check_length(name: str, samples: float) -> None:
    if samples > MAX_SAMPLES:
        raise InputError(f"{name} is longer than the limit of {MAX_SAMPLES:,} samples.")


def _decode(file: File) -> tuple[np.ndarray, int]:
    try:
        with soundfile.SoundFile(io.BytesIO(file.data)) as sound:
            _check_length(file.name, sound.frames * max(1, sound.channels / 2))
            return sound.read(sound.frames, "float32" if sound.subtype != "DOUBLE" else "float64"), sound.samplerate
    except soundfile.LibsndfileError as error:
        raise InputError(
            f"{file.name} is not a sound file (WAV, FLAC, Ogg, MP3, AIFF…): {error.error_string}"
        ) from None


def encode(samples: Floats, rate: int) -> bytes:
    """A WAV file of floats, which never clip."""
    file = io.BytesIO()
    soundfile.write(file, samples, rate, "FLOAT", format="WAV")
    return file.getvalue()


def excerpt(samples: Floats, rate: int, reference: Floats) -> bytes:
    """The first minute, to listen to, at the gain that brings `reference` to full scale."""
    return encode(samples[: 60 * rate] / np.abs(reference[: 60 * rate]).max(initial=1e-30), rate)
