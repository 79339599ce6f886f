"""Short paths, and what identify_system takes and refuses. Rooms are in test_rooms.py."""

import io

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

from adaptcore import GRKRSL, InputError, identify_system
from adaptcore.files import File, memory
from adaptcore.sparse.echo_examples import RATE, babble, record
from adaptcore.tools.echo import identify

PATH = np.zeros(64)
PATH[[0, 11, 30, 47, 63]] = [0.05, 0.6, -0.35, 0.2, -0.04]


def misalignment(found, path=PATH, delay=0, gain=1.0):
    error = np.zeros(40_000)
    error[1000 + found.delay :][: found.impulse_response.size] += found.impulse_response / gain
    error[1000 + delay :][: path.size] -= path
    return 10 * np.log10(error @ error / (path @ path))


def wav(samples, rate=RATE, name="sound.wav"):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format="WAV", subtype="FLOAT")
    return File(name, file.getvalue())


def table(name="bench.csv", **columns):
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
    return File(name, "\n".join([",".join(columns), *rows]).encode())


@pytest.fixture
def pair(rng):
    x = babble(2, rng)
    return x, record(x, PATH, rng)


@pytest.mark.parametrize("n_taps", [64, None])
def test_beats_rls_by_twenty_decibels(pair, n_taps):
    found, rls = identify_system(*pair, n_taps=n_taps), GRKRSL.rls(64, forgetting=1.0, p0=1e4)
    rls.run(*pair)
    assert misalignment(found) < min(-55, 10 * np.log10(((rls.weights - PATH) ** 2).sum() / (PATH @ PATH)) - 20)
    assert found.echo_reduction_db == pytest.approx(30, abs=2)  # the noise hides the rest
    assert found.fixed
    assert not found.notes
    np.testing.assert_allclose(
        found.residual, pair[1] - np.convolve(pair[0], found.impulse_response)[: pair[1].size], atol=1e-12
    )


@pytest.mark.parametrize(("x_gain", "d_gain"), [(1e-7, 1e-7), (1e6, 1e-3), (1e-100, 1e100)])
def test_any_gain(pair, x_gain, d_gain):
    assert misalignment(identify_system(pair[0] * x_gain, pair[1] * d_gain, 64), gain=d_gain / x_gain) < -35


@pytest.mark.parametrize(("kind", "half", "middle"), [(np.int16, 32768, 0), (np.uint8, 128, 128)])
def test_the_response_is_for_the_arrays_as_passed(pair, rng, kind, half, middle):
    levels = np.rint(pair[0] * half)
    found = identify_system((levels + middle).astype(kind), record(levels / half, PATH, rng))
    assert misalignment(found, gain=1 / half) < -35


@pytest.mark.parametrize("delay", [9000, 40_000, -500])
def test_a_delay_beyond_the_filter_is_found_first(pair, delay):
    d = np.r_[np.zeros(delay), pair[1]] if delay > 0 else pair[1][-delay:]
    found = identify_system(pair[0], d, 64)
    assert found.delay == delay
    assert np.abs(found.impulse_response - PATH).max() < 0.005
    assert "lengths differ" in found.notes[0]
    assert not found.swapped
    assert ("began late" in found.verdict) == (delay < 0)


def test_after_long_silence_and_with_an_offset(pair):
    silence = np.zeros(300_000)
    assert misalignment(identify_system(np.r_[silence, pair[0]], np.r_[silence, pair[1]] + 0.05, 64)) < -35


def test_mono_saved_as_stereo_and_another_rate_are_handled_and_mentioned(pair):
    played = resample_poly(pair[0], 3, 1)
    found = identify_system(wav(np.column_stack([played, played]), 48_000, "played.wav"), wav(pair[1]), 64)
    assert "2 channels of played.wav hold one sound" in found.notes[0]
    assert "resampled from 48000 Hz" in found.notes[1]
    assert found.impulse_response.shape == (64,)
    assert found.echo_reduction_db > 28


@pytest.mark.parametrize(("sign", "note"), [(1, "were averaged"), (-1, "cancel each other")])
def test_a_stereo_recording_becomes_one_channel(pair, sign, note):
    found = identify_system(np.column_stack([pair[0], -pair[0]]), np.column_stack([pair[1], sign * pair[1]]), 64)
    assert misalignment(found) < -35
    assert note in found.notes[1]


@pytest.mark.parametrize("seed", range(4))
def test_unrelated_recordings_are_called_unrelated(seed):
    rng = np.random.default_rng(seed)
    found = identify_system(babble(2, rng), babble(2, rng))
    assert not found.related
    assert "unrelated" in found.verdict
    assert not found.impulse_response.any()
    np.testing.assert_array_equal(found.residual, found.recorded)


@pytest.mark.parametrize("n_taps", [16, None])
def test_a_pure_tone_is_cancelled(n_taps):
    tone = np.sin(0.1 * np.arange(40_000))
    found = identify_system(tone, 0.5 * np.roll(tone, 3), n_taps)
    assert np.abs(found.residual[2000:-2000]).max() < 1e-3
    assert not (found.jumps or found.drift_ppm or found.swapped)


def test_a_changing_path_is_followed(pair, rng):
    x = np.r_[pair[0], pair[0]]
    d = np.r_[pair[1], record(pair[0], PATH[::-1], rng)]
    found = identify_system(x, d, 64)
    assert found.impulse_response.size == 64
    assert found.echo_reduction_db > 20
    assert not found.fixed
    assert "follows the changes" in found.notes[-1]


def test_one_file_with_both_channels(pair):
    both = wav(np.column_stack(pair), name="both.wav")
    found = identify_system(both, n_taps=64)
    assert misalignment(found) < -35
    assert found.notes == ["The input is channel 1 of both.wav, and the output channel 2 of both.wav."]
    assert misalignment(identify_system(wav(np.column_stack(pair[::-1])), columns=[2, 1])) < -35


@pytest.mark.parametrize("rows", [60, 400, 3000])
def test_a_table_with_an_input_and_an_output(rng, rows):
    u = rng.normal(size=rows)
    y = np.convolve(u, [0, 1.0, -0.5])[:rows] + 1e-3 * rng.normal(size=rows)
    plain = identify_system(table(time=np.arange(rows) / 50, u=u, y=y))
    chosen = identify_system(table(y=y, other=rng.normal(size=rows), u=u), columns=["u", 1])
    for found in (plain, chosen):
        assert misalignment(found, np.array([0, 1.0, -0.5])) < -50
        assert found.rate is None


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (np.zeros(10**5), "x is silent"),
        (np.arange(10), "10 samples; a response needs at least 32"),
        (np.r_[np.ones(999), np.nan], "NaN"),
        (np.ones((2, 5000)), "a row for each instant"),
        (np.eye(100, 7), "7 channels, and the limit is 6"),
        (wav(np.arange(20_000.0), 1), "longer than the limit"),
        (File("notes.wav", b"words"), "notes.wav is not a sound file"),
        (File("empty.wav", b""), "empty.wav is empty"),
        ("no-such-file.wav", "cannot be read"),
    ],
)
def test_bad_input_names_its_cause(pair, x, cause):
    with pytest.raises(InputError, match=cause):
        identify_system(x, wav(pair[1]))


@pytest.mark.parametrize(
    ("file", "columns", "cause"),
    [
        (wav(np.eye(99, 1)), (), "sound.wav holds only one"),
        (wav(np.eye(99, 3)), (), "3 channels. Choose the input"),
        (wav(np.eye(99, 2)), (1, 3), "no channel 3"),
        (wav(np.eye(99, 2)), (1, 1), "different channels"),
        (table(u=[1, 5, 2], y=[3, "x", 4]), ("u", "y"), "row 3, column 2"),
        (table(u=[1, 5, 2], y=[3, 1, 4]), ("u", "v"), "no column v"),
    ],
)
def test_a_bad_single_file_names_its_cause(file, columns, cause):
    with pytest.raises(InputError, match=cause):
        identify_system(file, columns=columns)


def test_steps_around_a_set_point(rng):
    u = np.repeat(rng.integers(20, 25, 20), 50).astype(float)
    y = np.convolve(u, 0.2 * 0.8 ** np.arange(60))[: u.size]
    assert np.abs(identify_system(u, y + 0.01 * rng.normal(size=u.size)).residual[100:]).max() < 0.2


def test_the_limit_on_work_counts_channels(monkeypatch, pair, rng):
    monkeypatch.setattr(identify, "MAX_WORK", 3 * pair[0].size)
    monkeypatch.setattr(memory, "admission", lambda size: pytest.fail("refused only after work began"))
    with pytest.raises(InputError, match="longer than the limit of 24,000"):
        identify_system(rng.normal(size=(pair[0].size, 2)), pair[1])
