"""Rooms. The truth is the known echo: muting the near end would not pass."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial

import numpy as np
import pytest
from scipy.signal import chirp, freqz, resample_poly

from adaptcore import identify_system
from adaptcore.core import threads
from adaptcore.core.sparse import equations
from adaptcore.files import File, audio, memory
from adaptcore.sparse.echo_examples import CHANGE, JUMP, RATE, ROOM_DELAY, babble, heard, room, scene, speech
from adaptcore.tools.echo import kernels, stft
from adaptcore.tools.echo import room as pieces
from adaptcore.tools.echo.track import Track

FAR = speech("far")


def decibels(signal, error):
    return 10 * np.log10(np.sum(np.abs(signal) ** 2) / np.sum(np.abs(error) ** 2))


def cancel(played, recorded, echo, at_least, **options):
    """Checks the true reduction, and that the stated one is honest."""
    found = identify_system(played, recorded, **{"rate": RATE} | options)
    true = decibels(echo, found.residual - (recorded - echo))
    assert true > at_least
    assert min(true, 30) - 8 < found.echo_reduction_db < true + 3
    return found


def with_talker(echo, rng):
    talker = np.resize(np.r_[np.zeros(RATE), speech("near"), np.zeros(3 * RATE)], echo.size)
    return echo + 0.7 * talker + 0.003 * echo.std() * rng.standard_normal(echo.size)


def test_the_kernel_follows_the_equations(rng):
    frames, taps, channels, bands = 40, 3, 2, 11
    played, d = (
        rng.normal(size=(*shape, 2)) @ [1, 1j] for shape in ((frames + taps - 1, channels, bands), (frames, bands))
    )
    d[7] *= 100  # an outlier
    v, prior, q = (
        rng.uniform(0.5, 2, d.shape),
        rng.uniform(0.1, 1, (taps, channels, bands)),
        rng.uniform(0, 0.1, frames),
    )
    found = kernels.follow(played, d, v, prior, q)
    for band in range(bands):
        spread = np.diag(prior[..., band].ravel())
        w, P = np.zeros(taps * channels), spread
        for t in range(frames):
            X, P = played[t : t + taps, :, band].ravel(), P + q[t] * spread
            e, s = d[t, band] - w @ X, (X @ P @ X.conj()).real
            assert (found.echo[t, band], found.variance[t, band]) == pytest.approx((w @ X, s), abs=0.01, rel=0.01)
            M = equations.weight(abs(e) / np.sqrt(v[t, band] + s), 0, 2, kernels.BETA)
            G = P @ X.conj() / (v[t, band] + M * s)
            w, P = w + G * M * e, P - M * np.outer(G, X @ P)
        np.testing.assert_allclose(found.weights[..., band].ravel(), w, atol=0.005)  # M comes from a table


@pytest.mark.parametrize("length", [1, 255, 256, 1000])
def test_the_bands_add_up_to_the_sound(rng, length):
    sound = rng.normal(size=length)
    np.testing.assert_allclose(stft.synthesise(stft.analyse(sound, 64), 64, length), sound, atol=1e-5)


@pytest.mark.parametrize("step", [1 / 3, 160 / 441, 1.0001, 3.0])
def test_a_track_is_read_between_its_samples(step):
    tone = Track(np.sin(0.6 * np.arange(4000.0))[:, None], np.zeros(1), 1.0, step)
    np.testing.assert_allclose(tone.read(200.3, 500)[0], np.sin(0.6 * step * (200.3 + np.arange(500))), atol=1e-3)


def test_a_room_with_both_ends_talking():
    played, recorded, echo = scene("room")
    found = cancel(played, recorded, echo, 35)
    assert not (found.notes or found.swapped or found.jumps or found.drift_ppm)
    assert "strongest after 800 samples (50.0 ms)" in found.verdict
    assert decibels(echo, echo - heard(played, np.r_[np.zeros(found.delay), found.impulse_response])) > 30


def test_clicks_in_a_room(rng):
    echo = heard(FAR, room(rng))
    cancel(FAR, with_talker(echo, rng) + (rng.random(echo.size) < 0.01) * rng.normal(size=echo.size), echo, 25)


def test_a_hall_and_a_late_separate_echo(rng):
    response = room(rng, seconds=1.2)
    response[ROOM_DELAY + 8000] += 0.3
    echo = heard(FAR, response)
    assert cancel(FAR, with_talker(echo, rng), echo, 20).impulse_response.size > 12_000


def test_a_moved_microphone_is_followed():
    found = cancel(*scene("moved"), 25)
    assert "follows the changes" in found.notes[0]
    assert not (found.jumps or found.drift_ppm)


def test_drift_and_a_jump_are_reported():
    found = cancel(*scene("clocks"), 25)
    assert found.drift_ppm == pytest.approx(100, abs=1)
    ((moment, size),) = found.jumps
    assert (moment, size) == (pytest.approx(CHANGE, abs=800), pytest.approx(JUMP, abs=1))
    assert "grows steadily, as when two clocks drift 100 ppm" in found.notes[0]
    assert "jumps up by 100.0 ms at 4.0 s" in found.notes[1]
    late = found.over_time.sample[-1]
    assert found.over_time.delay[[0, -1]] == pytest.approx([ROOM_DELAY, ROOM_DELAY + JUMP + 1e-4 * late], abs=1)


def test_a_jump_down_in_the_playback(rng):
    echo = heard(np.r_[np.zeros(JUMP), FAR[: CHANGE - JUMP], FAR[CHANGE:]], room(rng))
    assert "jumps down by 100.0 ms" in cancel(FAR, with_talker(echo, rng), echo, 25).notes[0]


def test_a_jump_of_seconds(rng):
    echo = np.insert(heard(FAR, room(rng)), CHANGE, np.zeros(2 * RATE))
    assert "jumps up by 2000.0 ms" in cancel(FAR, with_talker(echo, rng), echo, 20).notes[1]


def test_a_muted_loudspeaker_gets_no_echo_added(rng):
    echo = heard(FAR, room(rng)) * (np.arange(FAR.size) < CHANGE)
    cancel(FAR, echo + 1e-4 * rng.normal(size=echo.size), echo, 20)


def test_a_sweep(rng):
    sweep = np.r_[chirp(np.arange(3 * RATE) / RATE, 30, 3, 7900, "log"), np.zeros(RATE // 2)]
    echo = heard(sweep, room(rng))
    cancel(sweep, echo + 0.003 * rng.normal(size=echo.size), echo, 25)


def test_stereo_gives_a_response_for_each_channel():
    played, recorded, echo = scene("stereo")
    found = cancel(played, recorded, echo, 30)
    assert (found.delay + np.abs(found.impulse_response).argmax(axis=0)).tolist() == [ROOM_DELAY, ROOM_DELAY + 30]


@pytest.mark.parametrize("rate", [44_100, 48_000])
def test_a_narrower_played_band_is_right_and_mentioned(rng, rate):
    played, path = 0.1 * rng.normal(size=2 * RATE), np.zeros(2000)
    path[[900, 1001, 1999]] = 0.5, -0.3, 0.1
    echo = heard(resample_poly(played, rate, RATE, window=("kaiser", 12.0)), path)
    recorded = echo + 1e-4 * rng.normal(size=echo.size)
    found = identify_system(File("x.wav", audio.encode(played, RATE)), File("d.wav", audio.encode(recorded, rate)))
    true, ours = (
        freqz(taps, worN=np.arange(100, 6500, 20), fs=rate)[1]
        for taps in (path, np.r_[np.zeros(found.delay), found.impulse_response])
    )
    assert decibels(true, true - ours) > 30
    assert "x.wav holds almost nothing above 8.0 kHz" in found.notes[-1]


@pytest.mark.parametrize("name", ["room", "clicks"])
def test_swapped_files_are_named_and_a_late_start_is_not(name):
    played, recorded, _ = scene(name)
    assert identify_system(recorded, played).verdict.startswith("x and d look swapped")
    assert not identify_system(played, recorded[3000:]).swapped


def test_n_taps_keeps_its_meaning_and_the_advice_is_true(rng):
    played, recorded, echo = scene("room")
    for n_taps, at_least in ((64, 1), (4096, 35)):
        found = cancel(played, recorded, echo, at_least, n_taps=n_taps)
        assert found.impulse_response.shape == (n_taps,)
        fixed = heard(played, np.r_[np.zeros(found.delay), found.impulse_response])
        np.testing.assert_allclose(found.residual, recorded - fixed, atol=1e-9)
        advice = f"the echo falls by {identify_system(played, recorded).echo_reduction_db:.1f} dB" * (n_taps == 64)
        assert advice in " ".join(found.notes) if advice else not found.notes


def test_distortion_gets_no_advice_to_use_more_taps(rng):
    echo = np.tanh(20 * FAR) / 20
    assert not any("taps" in note for note in cancel(FAR, with_talker(echo, rng), echo, 3, n_taps=32).notes)


def test_a_long_recording_takes_bounded_memory_and_reports_progress(monkeypatch, rng):
    monkeypatch.setattr(threads, "WORKERS", 1)
    monkeypatch.setattr(pieces, "gather", partial(threads.gather, executor=ThreadPoolExecutor(1)))
    peaks, reserved, fractions = [], [], []
    monkeypatch.setattr(memory, "admission", lambda size: nullcontext(reserved.append(size)))
    for seconds in (48, 80):  # at 8 kHz: 3 and 5 pieces
        played = babble(seconds // 2, rng).astype(np.float32)
        recorded = heard(played, room(rng, seconds=0.15)).astype(np.float32)
        fractions.clear()
        tracemalloc.start()
        found = identify_system(played, recorded, rate=8000, progress=lambda fraction, _: fractions.append(fraction))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert decibels(recorded, found.residual) > 30
        assert fractions == sorted(fractions)
        assert fractions[-1] == 1
        assert peaks[-1] < reserved[-1]
    assert peaks[1] - peaks[0] < 8e6 + 4 * recorded.size


@pytest.mark.parametrize("change", [50_000, 56_000, 68_000])
def test_what_a_jump_leaves_is_counted_wherever_it_falls(rng, change):
    late = np.r_[np.zeros(JUMP), FAR[:-JUMP]]
    echo = heard(np.where(np.arange(FAR.size) < change, FAR, late), room(rng))
    cancel(FAR, with_talker(echo, rng), echo, 18)
