import io
import tracemalloc

import av
import numpy as np
import pytest
import soundfile

from adaptcore import InputError
from adaptcore.files import File, audio

RATE = 48_000
TIME = np.arange(2 * RATE) / RATE
STEREO = 0.4 * np.column_stack([np.sin(2 * np.pi * 440 * TIME), np.sin(2 * np.pi * 700 * TIME**2)])


def written(samples, kind="WAV", subtype=None, **options):
    file = io.BytesIO()
    soundfile.write(file, samples, RATE, subtype, format=kind, **options)
    return file.getvalue()


def muxed(samples, kind, codec, video=False, **options):
    file = io.BytesIO()
    with av.open(file, "w", format=kind, options=options) as container:
        film = container.add_stream("mpeg4", rate=1, width=16, height=16) if video else None
        if samples is not None:
            stream = container.add_stream(codec, rate=RATE, layout="stereo")
            frame = av.AudioFrame.from_ndarray(samples.astype(np.float32).reshape(1, -1), format="flt", layout="stereo")
            frame.rate, frame.pts = RATE, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])
        if film:
            container.mux([*film.encode(av.VideoFrame(16, 16, "yuv420p")), *film.encode(None)])
    return file.getvalue()


@pytest.mark.parametrize(
    ("kind", "codec", "video"), [("ipod", "aac", False), ("webm", "libopus", False), ("mp4", "aac", True)]
)
def test_memos_calls_and_films_keep_their_channels_and_timing(kind, codec, video):
    recording = audio.load(File("memo", muxed(STEREO, kind, codec, video)))
    assert (recording.rate, recording.notes) == (RATE, ())
    assert (recording.channels[: len(STEREO)] - STEREO).std() < 0.03


def test_a_variable_rate_mp3_without_its_header_is_read_whole(rng):
    loud_then_silent = np.r_[rng.uniform(-0.5, 0.5, RATE // 2), np.zeros(4 * RATE)]
    data = written(loud_then_silent, "MP3", bitrate_mode="VARIABLE", compression_level=0.1)
    data = data[data.index(b"\xff\xfb", data.index(b"Xing")) :]
    assert len(audio.load(File("a.mp3", data)).channels) >= loud_then_silent.size


def test_a_flac_without_a_length_is_read_whole():
    data = bytearray(written(STEREO, "FLAC"))
    data[22:26] = bytes(4)  # the total in STREAMINFO
    np.testing.assert_allclose(audio.load(File("a.flac", bytes(data))).channels, STEREO, atol=2**-14)


@pytest.mark.parametrize("size", [bytes(4), b"\xff" * 4])
def test_a_wav_whose_recorder_never_wrote_the_length_is_read_whole(size):
    data = bytearray(written(STEREO))
    data[4:8] = data[40:44] = size
    np.testing.assert_allclose(audio.load(File("a.wav", bytes(data))).channels, STEREO, atol=2**-14)


@pytest.mark.parametrize("options", [{}, {"endian": "BIG"}, {"subtype": "PCM_24"}, {"subtype": "DOUBLE"}])
def test_many_channels_stay_apart(options, rng):
    channels = rng.uniform(-1, 1, (300, 128))
    np.testing.assert_allclose(audio.load(File("a", written(channels, **options))).channels, channels, atol=2**-14)


def test_an_array_keeps_its_scale_and_floats_are_not_copied():
    assert audio.load(np.array([1, -32768], np.int16)).channels.tolist() == [[1], [-32768]]
    assert audio.load(np.array([2**31 - 1, 0], np.int32)).channels[0, 0] == 2**31 - 1
    assert np.shares_memory(audio.load(STEREO).channels, STEREO)


def test_writing_is_exact_repeatable_and_lean():
    samples = np.tile(5 * STEREO.astype(np.float32), (10, 1))
    audio.encode(samples[:1], RATE)
    tracemalloc.start()
    data = audio.encode(samples, RATE)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.3 * samples.nbytes
    assert b"PEAK" not in data[:100]  # the chunk that holds the time of writing
    np.testing.assert_array_equal(soundfile.read(io.BytesIO(data), dtype="float32")[0], samples)


def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(written(STEREO))
    with pytest.raises(InputError, match="not a sound file"):
        audio.load(File("list.wav", b"ffconcat version 1.0\nfile other.wav\n"))


def with_hole(data):
    return data[: len(data) // 2] + bytes(900) + data[len(data) // 2 + 900 :]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"just some words", "is not a sound file"),
        (muxed(None, "mp4", None, video=True), "has no sound track"),
        (with_hole(written(STEREO, "MP3")), "is damaged after"),
        (with_hole(written(STEREO, "FLAC")), "is damaged"),
        (written(np.array([0, np.nan]), subtype="FLOAT"), "contains NaN or infinity, first at sample 1"),
        (written(np.zeros(0)), "holds no sound"),
    ],
    ids=range(6),
)
def test_refusals_name_the_file_and_the_cause(data, cause):
    with pytest.raises(InputError, match=f"mine {cause}"):
        audio.load(File("mine", data))


@pytest.mark.parametrize("kind", ["WAV", "MP3"])
def test_the_limit_holds_whether_or_not_the_length_is_stated(kind, monkeypatch):
    monkeypatch.setattr(audio, "MAX_SAMPLES", STEREO.size // 2)
    with pytest.raises(InputError, match="longer than the limit"):
        audio.load(File("long", written(STEREO, kind)))
