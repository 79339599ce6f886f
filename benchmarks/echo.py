"""Echo removal beside SpeexDSP and a tuned NLMS, short paths beside RLS, and speed.

SPEECH names a folder with a sound file for each speaker. Without it the sample speech is used, on which the method
was developed. CALLS names a folder of NAME-played.wav and NAME-recorded.wav at 16 kHz, with NAME-near.wav if known.
"""

import ctypes
import ctypes.util
import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numba import njit
from scipy.signal import resample_poly

from adaptcore import GRKRSL, identify_system
from adaptcore.core.checks import Floats
from adaptcore.files import audio
from adaptcore.sparse.echo_examples import record, speech
from benchmarks.rooms import CASES, RATE, Call, make_call
from benchmarks.timing import row

ROOMS, PATHS = int(os.environ.get("ROOMS", 4)), 30
PEER_TAPS, NLMS_STEPS, SPEEX_FRAME = (1024, 4096), (0.03, 0.1, 0.3, 1.0), 256
PEER_LEAD = 64  # taps before the strongest arrival


def _sound(path: Path) -> Floats:
    recording = audio.load(path)
    return resample_poly(recording.channels[:, 0].astype(float), RATE, recording.rate)


@njit(fastmath={"reassoc", "contract"})
def nlms(x: Floats, d: Floats, taps: int, step: float) -> Floats:
    channels = x.shape[1]
    w, past, residual = np.zeros(taps * channels), np.zeros((taps - 1 + d.size) * channels), np.empty(d.size)
    past[(taps - 1) * channels :] = x.ravel()
    floor = 0.1 * w.size * np.mean(x**2)
    for t in range(d.size):
        X, y, energy = past[t * channels :], 0.0, floor
        for i in range(w.size):
            y, energy = y + w[i] * X[i], energy + X[i] * X[i]
        residual[t] = d[t] - y
        gain = step * residual[t] / energy
        for i in range(w.size):
            w[i] += gain * X[i]
    return residual


def speex(x: Floats, d: Floats, taps: int, passes: int) -> Floats:
    """The last of several passes over the clip."""
    library, pointer = ctypes.CDLL(ctypes.util.find_library("speexdsp")), ctypes.c_void_p
    library.speex_echo_state_init_mc.restype = pointer
    state = pointer(library.speex_echo_state_init_mc(SPEEX_FRAME, taps, 1, x.shape[1]))
    library.speex_echo_ctl(state, 24, ctypes.byref(ctypes.c_int(RATE)))  # SPEEX_ECHO_SET_SAMPLING_RATE
    unit, spare = np.abs(d).max() / 16_000, -d.size % SPEEX_FRAME
    played = np.pad(x / np.abs(x).max() * 16_000, ((0, spare), (0, 0))).round().astype(np.int16, order="C")
    recorded = np.pad(d / unit, (0, spare)).round().astype(np.int16)
    residual = np.zeros_like(recorded)
    for start in [*range(0, d.size, SPEEX_FRAME)] * passes:
        library.speex_echo_cancellation(
            state, *(pointer(one[start:].ctypes.data) for one in (recorded, played, residual))
        )
    library.speex_echo_state_destroy(state)
    return unit * residual[: d.size]


def peers(call: Call, delay: int) -> list[float]:
    """They are told the first delay, and each gets its best setting for this very clip."""
    x, d = call.played.reshape(len(call.played), -1), call.recorded
    x = np.pad(x, ((max(0, delay - PEER_LEAD), d.size), (0, 0)))[: d.size]
    # Speex filters the microphone, so its near end is what it makes of that alone.
    filtered = speex(np.eye(d.size, 1)[::-1], call.near, SPEEX_FRAME, 1) if call.near.any() else call.near
    through_speex = Call(x, speex(np.eye(d.size, 1)[::-1], d, SPEEX_FRAME, 1), filtered)
    return [
        max(call.reduction_db(nlms(x, d, taps, step)) for taps in PEER_TAPS for step in NLMS_STEPS),
        *(max(through_speex.reduction_db(speex(x, d, taps, passes)) for taps in PEER_TAPS) for passes in (1, 2)),
    ]


def compare(name: str, calls: Sequence[Call]) -> None:
    scores = []
    for call in calls:
        found = identify_system(call.played, call.recorded)
        true, delay = call.reduction_db(found.residual), int(found.over_time.delay[0]) if found.related else 0
        scores.append([true, found.echo_reduction_db - true, *peers(call, delay)])
    ours, stated, *others = np.transpose(scores)
    figures = np.median(ours), ours.min(), *np.median(others, axis=1)
    row(name, len(calls), *(f"{value:.1f}" for value in figures), f"{np.median(stated):+.1f}", f"{stated.max():+.1f}")


def given_calls(folder: Path) -> dict[str, list[Call]]:
    """Grouped by their names up to the first hyphen."""
    groups: dict[str, list[Call]] = {}
    for path in sorted(folder.glob("*-played.wav")):
        recorded, near = (path.with_name(path.name.replace("-played", part)) for part in ("-recorded", "-near"))
        d = _sound(recorded)
        call = Call(_sound(path), d, _sound(near) if near.exists() else np.zeros(d.size))
        groups.setdefault(path.name.partition("-")[0], []).append(call)
    return groups


def rooms(speakers: Sequence[Floats]) -> None:
    heads = "median", "worst", "NLMS", "SpeexDSP", "its second pass", "stated − true, median", "at most"
    row("true reduction (dB)", "clips", *heads)
    for i, case in enumerate(CASES):
        rng = np.random.default_rng([17, i])
        compare(case, [make_call(case, speakers, rng) for _ in range(ROOMS)])
    if folder := os.environ.get("CALLS"):
        for name, calls in given_calls(Path(folder)).items():
            compare(name, calls)


def short_paths(speakers: Sequence[Floats]) -> None:
    rng, scores = np.random.default_rng(7), []
    for turn in range(PATHS):
        path, played = np.zeros(64), speakers[turn % len(speakers)]
        path[rng.choice(64, 6, replace=False)] = rng.standard_normal(6)
        recorded, rls = record(played, path, rng), GRKRSL.rls(64, forgetting=1.0, p0=1e3)
        rls.run(played, recorded)
        errors = [rls.weights - path]
        for found in (identify_system(played, recorded, 64), identify_system(played, recorded)):
            errors.append(np.pad(path, 1024 + found.impulse_response.size))
            errors[-1][errors[-1].size // 2 - 32 + found.delay :][: found.impulse_response.size] -= (
                found.impulse_response
            )
        scores.append([10 * np.log10(error @ error / (path @ path)) for error in errors])
    row(f"misalignment (dB), {PATHS} paths", "median", "worst")
    for name, values in zip(("RLS", "n_taps=64", "automatic"), np.transpose(scores), strict=True):
        row(name, f"{np.median(values):.1f}", f"{values.max():.1f}")


def speed(speakers: Sequence[Floats]) -> None:
    rng = np.random.default_rng(3)
    calls = {case: make_call(case, speakers, rng)[:2] for case in ("double-talk", "drift", "stereo")}
    jobs = {f"8 s, {case}": (*pair, RATE) for case, pair in calls.items()}
    far = calls["drift"][0]
    jobs["8 s, a short path"] = far, record(far, np.eye(1, 64, 20)[0], rng), RATE
    minute = [np.tile(one, 8) for one in calls["double-talk"]]
    jobs["64 s"] = minute[0], minute[1], RATE
    x, d = (resample_poly(one, 3, 1) for one in minute)
    jobs["64 s at 48 kHz, all of the band played"] = x + 0.01 * x.std() * rng.standard_normal(x.size), d, 3 * RATE
    identify_system(*calls["drift"])  # compiles
    row("recording", "times real time", "on one core")
    for name, (x, d, rate) in jobs.items():
        start = np.array([time.perf_counter(), time.process_time()])
        identify_system(x, d, rate=rate)
        row(name, *(f"{d.size / rate / spent:.0f}" for spent in [time.perf_counter(), time.process_time()] - start))


def main(parts: Sequence[str] = ()) -> None:
    folder = os.environ.get("SPEECH")
    speakers = [_sound(path) for path in sorted(Path(folder).iterdir())] if folder else [speech("far"), speech("near")]
    every: dict[str, Callable[[Sequence[Floats]], None]] = {"rooms": rooms, "short": short_paths, "speed": speed}
    for name in parts or every:
        every[name](speakers)


if __name__ == "__main__":
    main(sys.argv[1:])
