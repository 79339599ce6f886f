"""Reading and writing sound.

libsndfile reads the files that state their exact length, such as WAV. FFmpeg, through PyAV, reads the streams, such as
MP3 and M4A, to their end. Neither does the other's job well: the first stops where a header guesses that a stream ends,
and the second misreads big-endian WAV and the rarer codings.
"""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np
import soundfile
from numpy.typing import ArrayLike

from adaptcore.core import checks
from adaptcore.core.errors import InputError
from adaptcore.files import File, FileSource, is_file, memory, read_file

if TYPE_CHECKING:
    import av

SUFFIXES = (
    ".wav .wave .w64 .rf64 .bwf .aif .aiff .aifc .au .caf .flac .ogg .oga .opus .mp3 .aac .m4a .m4b .mp4 .mov .3gp"
)
SUFFIXES += " .webm .mka .mkv .avi .wma .amr .ac3 .wv .ape"
MAX_SAMPLES = 400_000_000  # over all channels: an hour of stereo at 48 kHz, with room to spare
EXCERPT_SECONDS = 60

# Only containers that hold their own sound. A playlist would make FFmpeg open the files and addresses in it.
_CONTAINERS = "wav,caf,flac,ogg,mp3,aac,mov,matroska,asf,avi,mpegts,amr,ac3,eac3,wv,ape"
_STREAMS = ("MPEG", "VORBIS", "OPUS")  # how libsndfile's names for their codings begin
_UNKNOWN_LENGTH = (0, 2**63 - 1)
_ROOM_PER_SAMPLE = 5  # bytes: a float32, and the slack of a growing buffer

Source = FileSource | ArrayLike


@dataclass(frozen=True, eq=False)
class Recording:
    """Finite floats, (instants, channels). A file's full scale is ±1. An array keeps its scale, and has no rate."""

    channels: np.ndarray
    rate: int | None
    name: str
    notes: tuple[str, ...] = ()


def is_sound(name: str) -> bool:
    return PurePath(name).suffix.lower() in SUFFIXES.split()


def load(source: Source | Recording, name: str = "The sound") -> Recording:
    """A file, or an array with a row for each instant. `name` stands in when it has none."""
    if isinstance(source, Recording):
        return source
    recording = _decode(read_file(source, name)) if is_file(source) else _from_array(source, name)  # type: ignore[arg-type]
    if not np.isfinite([recording.channels.min(), recording.channels.max()]).all():
        first = np.isfinite(recording.channels).all(axis=1).argmin()
        raise InputError(f"{recording.name} contains NaN or infinity, first at sample {first}.")
    return recording


def _from_array(source: ArrayLike, name: str) -> Recording:
    array = checks.real_array(name, source)
    channels = array[:, None] if array.ndim == 1 else array
    if channels.ndim != 2 or channels.shape[1] > channels.shape[0]:
        raise InputError(f"{name} has shape {array.shape}; it needs a row for each instant.")
    _check_length(name, channels.size)
    exact_in_float32 = np.can_cast(channels.dtype, np.float32)
    return Recording(np.ascontiguousarray(channels, np.float32 if exact_in_float32 else np.float64), None, name)


def _decode(file: File) -> Recording:
    with suppress(soundfile.LibsndfileError), soundfile.SoundFile(io.BytesIO(file.data)) as sound:
        if not sound.subtype.startswith(_STREAMS) and sound.frames not in _UNKNOWN_LENGTH:
            return _read_counted(sound, file.name)
    return _decode_stream(file)


def _read_counted(sound: soundfile.SoundFile, name: str) -> Recording:
    dtype, count = np.dtype("f8" if sound.subtype == "DOUBLE" else "f4"), sound.frames * sound.channels
    _check_length(name, count)
    try:
        with memory.reserve(count * dtype.itemsize):
            return Recording(sound.read(sound.frames, dtype.name, always_2d=True), sound.samplerate, name)
    except soundfile.LibsndfileError as error:
        raise InputError(f"{name} is damaged or cut off: {error.error_string}") from None


def _decode_stream(file: File) -> Recording:
    import av  # here, so that the app starts without FFmpeg

    try:
        options = {"format_whitelist": _CONTAINERS}
        with av.open(io.BytesIO(file.data), "r", options=options) as container:
            if not container.streams.audio:
                raise InputError(f"{file.name} has no sound track.")
            stream = container.streams.audio[0]
            if (coding := stream.codec_context) is None:
                raise InputError(f"{file.name} is damaged, or its sound is in a coding that cannot be read.")
            # A header's length may be missing or a guess, so it only sizes the reservation.
            stated = (container.duration or 0) / av.time_base * coding.sample_rate * coding.channels
            with memory.reserve(_ROOM_PER_SAMPLE * min(stated or 8 * len(file.data), MAX_SAMPLES)):
                return _read_stream(stream, file.name)
    except av.FFmpegError:
        raise InputError(
            f"{file.name} is not a sound file, or is damaged. It may be WAV, FLAC, MP3, M4A, Ogg, WebM, MP4 or AIFF."
        ) from None


def _read_stream(stream: "av.AudioStream", name: str) -> Recording:
    import av

    to_floats, dtype = av.AudioResampler("flt"), np.dtype(np.float32)
    samples, shape, damaged_end = bytearray(), None, False
    for frame in _frames(stream):
        if frame is None:  # tags or padding before and after the sound do no harm, but a hole would shift the rest
            damaged_end = bool(samples)
            continue
        rate, count = shape = shape or (frame.rate, frame.layout.nb_channels)
        if damaged_end or shape != (frame.rate, frame.layout.nb_channels):
            fault = "is damaged" if damaged_end else "changes its rate or its channels"
            raise InputError(f"{name} {fault} after {len(samples) / dtype.itemsize / count / rate:.1f} s.")
        for floats in to_floats.resample(frame):
            samples += memoryview(floats.planes[0])[: floats.samples * count * dtype.itemsize]
        _check_length(name, len(samples) // dtype.itemsize)
    if not samples:
        raise InputError(f"{name} holds no sound.")
    channels = np.frombuffer(samples, dtype).reshape(-1, count)
    notes = (f"{name} is damaged or cut off after {len(channels) / rate:.1f} s; the part before is used.",)
    return Recording(channels, rate, name, notes if damaged_end else ())


def _frames(stream: "av.AudioStream") -> "Iterator[av.AudioFrame | None]":
    """None stands for a packet that cannot be decoded."""
    import av

    for packet in stream.container.demux(stream):  # type: ignore[attr-defined]
        try:
            yield from packet.decode()
        except av.FFmpegError:
            yield None


def _check_length(name: str, samples: float) -> None:
    if samples > MAX_SAMPLES:
        raise InputError(f"{name} is longer than the limit of {MAX_SAMPLES:,} samples over all its channels.")


def encode(samples: np.ndarray, rate: int) -> bytes:
    """A WAV file of floats, which never clip. `samples` is one channel, or (instants, channels)."""
    from scipy.io import wavfile  # libsndfile would stamp the time on it, and no two runs would agree

    file = io.BytesIO()
    wavfile.write(file, rate, np.ascontiguousarray(samples, np.float32))
    return file.getvalue()


def excerpt(samples: np.ndarray, rate: int, reference: np.ndarray) -> bytes:
    """The first minute, to listen to, at the gain that brings `reference` to full scale."""
    end = EXCERPT_SECONDS * rate
    return encode(samples[:end] / np.abs(reference[:end]).max(initial=1e-30), rate)
