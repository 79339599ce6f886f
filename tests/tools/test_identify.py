import io
import tracemalloc

import numpy as np
import pytest
import soundfile
from pictures import named
from scipy.signal import resample_poly

from adaptcore import GRKRSL, InputError, identify_system
from adaptcore.files import audio
from adaptcore.sparse.echo_experiment import RATE, babble, record

PATH = np.zeros(64)
PATH[[0, 11, 30, 47, 63]] = [0.05, 0.6, -0.35, 0.2, -0.04]


def misalignment(found, path=PATH, delay=0, gain=1.0):
    error = np.zeros(40_000)
    error[1000 + found.delay :][: found.impulse_response.size] += found.impulse_response / gain
    error[1000 + delay :][: path.size] -= path
    return 10 * np.log10(error @ error / (path @ path))


def wav(samples, rate=RATE, name="sound.wav", **options):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, **{"format": "WAV", "subtype": "FLOAT"} | options)
    return named(file.getvalue(), name)


@pytest.fixture
def pair(rng):
    x = babble(3, rng)
    return x, record(x, PATH, rng)


def test_beats_rls_by_twenty_decibels(pair):
    found, rls = identify_system(*pair, n_taps=64), GRKRSL.rls(64, forgetting=1.0, p0=1e4)
    rls.run(*pair)
    assert misalignment(found) < min(-35, 10 * np.log10(((rls.weights - PATH) ** 2).sum() / (PATH @ PATH)) - 20)
    assert found.echo_reduction_db == pytest.approx(30, abs=2)
    np.testing.assert_allclose(
        found.residual, pair[1] - np.convolve(pair[0], found.impulse_response)[: pair[1].size], atol=1e-12
    )


@pytest.mark.parametrize(("x_gain", "d_gain"), [(1e-7, 1e-7), (1e6, 1e-3)])
def test_any_gain(pair, x_gain, d_gain):
    assert misalignment(identify_system(pair[0] * x_gain, pair[1] * d_gain, 64), gain=d_gain / x_gain) < -35


@pytest.mark.parametrize(("kind", "half", "middle"), [(np.int16, 32768, 0), (np.uint8, 128, 128)])
def test_integer_samples_give_the_same_as_floats(pair, rng, kind, half, middle):
    played = np.rint(pair[0] * half)
    levels = [played, np.clip(np.rint(record(played, PATH, rng)), -half, half - 1)]
    as_floats, as_integers = (
        identify_system(*(one / half for one in levels), 64),
        identify_system(*((one + middle).astype(kind) for one in levels), 64),
    )
    np.testing.assert_array_equal(as_integers.impulse_response, as_floats.impulse_response)
    assert misalignment(as_integers) < -35


@pytest.mark.parametrize("delay", [9000, -500])
def test_a_delay_beyond_the_filter_is_found_first(pair, delay):
    d = np.r_[np.zeros(delay), pair[1]] if delay > 0 else pair[1][-delay:]
    found = identify_system(pair[0], d, 64)
    assert found.delay == delay
    assert misalignment(found, delay=delay) < -35
    assert "lengths differ" in found.notes[0]


def test_after_long_silence_and_with_an_offset(pair):
    assert (
        misalignment(identify_system(np.r_[np.zeros(10**6), pair[0]], np.r_[np.zeros(10**6), pair[1]] + 0.05, 64)) < -35
    )


def test_stereo_and_another_rate_are_handled_and_mentioned(pair):
    played = resample_poly(pair[0], 3, 1)
    found = identify_system(
        wav(np.column_stack([played, played]), 48_000, "played.flac", format="FLAC", subtype="PCM_24"), wav(pair[1]), 64
    )
    assert "2 channels of played.flac were averaged" in found.notes[0]
    assert "resampled from 48000 Hz" in found.notes[1]
    assert found.echo_reduction_db > 28


def test_channels_that_cancel_are_not_averaged(pair):
    assert misalignment(identify_system(np.column_stack([pair[0], -pair[0]]), pair[1], 64)) < -35


@pytest.mark.parametrize("seed", range(4))
def test_unrelated_recordings_are_called_unrelated(seed):
    rng = np.random.default_rng(seed)
    found = identify_system(babble(2, rng), babble(2, rng), 64)
    assert not found.related
    assert "unrelated" in found.verdict
    assert not found.impulse_response.any()


def test_a_pure_tone_is_cancelled():
    tone = np.sin(0.1 * np.arange(200_000))
    assert identify_system(tone, 0.5 * np.roll(tone, 3), 16).echo_reduction_db > 60


def test_a_changing_path_is_followed(pair, rng):
    x = np.r_[pair[0], pair[0]]
    found = identify_system(x, np.r_[pair[1], record(pair[0], PATH[::-1], rng)], 64)
    assert found.echo_reduction_db > 20
    assert "follows the changes" in found.notes[-1]


def test_memory_does_not_grow_with_taps_times_samples_and_progress_is_reported(pair):
    identify_system(*pair, 8)
    fractions = []
    tracemalloc.start()
    identify_system(*pair, 192, progress=lambda fraction, stage: fractions.append(fraction))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * pair[0].nbytes
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (np.zeros(10**6), "x is silent"),
        (np.ones(10), "need at least 512"),
        (np.r_[np.ones(999), np.nan], "NaN"),
        (np.ones((2, 5000)), "a row for each instant"),
        (np.broadcast_to(1.0, audio.MAX_SAMPLES + 1), "longer than the limit"),
        (named(b"words", "notes.wav"), "notes.wav is not a sound file"),
        (named(b"", "empty.wav"), "empty.wav is empty"),
        ("no-such-file.wav", "cannot be read"),
    ],
)
def test_bad_input_names_its_cause(pair, x, cause):
    with pytest.raises(InputError, match=cause):
        identify_system(x, pair[1])
