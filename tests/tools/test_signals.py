import gc
import io
import weakref

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from adaptcore import InputError
from adaptcore.cli.main import main
from adaptcore.files import File, tables
from adaptcore.files.audio import Recording
from adaptcore.ica import signal_examples, signal_figures
from adaptcore.ica.signal_experiment import Settings, run
from adaptcore.tools.signals.channels import gather_channels
from adaptcore.tools.signals.outlines import BINS, Outline
from adaptcore.tools.signals.separation import separate

BAND = signal_examples.band_sources()
MIXING = np.array([[1.0, 0.6, 0.3], [0.5, 1.0, 0.6], [0.7, 0.2, 1.0]])
SPIKY = np.random.default_rng(0).laplace(size=(20_000, 3))


def separated(values, **options):
    return separate(gather_channels([Recording(values, 16_000, "mine.wav")]), **options)


def likeness(outputs, sources):
    """[output, source]"""
    return np.abs(np.corrcoef(np.transpose(outputs), sources.T)[: -sources.shape[1], -sources.shape[1] :])


def kinds(found):
    return sorted(verdict.kind for verdict in found.verdicts)


@pytest.mark.parametrize("lesson", signal_figures.LESSONS, ids=lambda lesson: lesson.title)
def test_the_lessons_hold(lesson):
    assert lesson.holds(run(Settings(**lesson.changes)))


def waves():
    time = np.linspace(0, 8, 2000)
    return np.c_[np.sin(2 * time), np.sign(np.sin(3 * time)), signal.sawtooth(2 * np.pi * time)]


def one_blink():
    sources = SPIKY * [0, 1, 1]
    sources[5000:5100, 0] = np.hanning(100)
    return sources


@pytest.mark.parametrize(
    "sources", [SPIKY, BAND, waves(), one_blink(), BAND * (np.arange(len(BAND)) > 40_000)[:, None]], ids=range(5)
)
def test_a_true_mixture_is_separated_and_called_clear(sources):
    found = separated(sources @ MIXING.T)
    assert likeness(found.components(), sources).max(axis=0).min() > 0.99
    assert (found.reliable, found.summary) == (True, "All 3 components are clear.")


@given(st.integers(0, 10**6), st.sampled_from([0, 0.9, 0.99]), st.sampled_from([300, 3000]))
def test_clear_is_true_also_beside_gaussian_noise(seed, memory, length):
    rng = np.random.default_rng(seed)
    noise = signal.lfilter([1], [1, -memory], rng.standard_normal((length, 2)), axis=0)
    sources = np.c_[noise / noise.std(axis=0), rng.laplace(size=length)]
    found = separated(sources @ MIXING.T)
    clear = [verdict.kind == "clear" for verdict in found.verdicts]
    assert (likeness(found.components(), sources).max(axis=1)[clear] > 0.9).all()


@pytest.mark.parametrize("sources", [SPIKY, BAND[:, ::2]], ids=["white", "music"])
@pytest.mark.parametrize("delays", [(3, 3), (2, 20), (200, 150), (4000, 3000)])
def test_microphones_apart_are_told_that_delays_are_the_cause(sources, delays):
    first, second = sources.T[:2]
    found = separated(np.c_[first + 0.7 * np.roll(second, delays[0]), second + 0.7 * np.roll(first, delays[1])])
    assert kinds(found) == ["delayed", "delayed"]
    assert not found.reliable
    assert "because of delays" in found.summary


@pytest.mark.parametrize("sources", [SPIKY, BAND], ids=["white", "music"])
def test_more_sources_than_channels_are_not_blamed_on_delays(sources):
    assert kinds(separated(sources @ [[1, 0.2], [0.7, 0.7], [0.2, 1]])) == ["linked", "linked"]


def test_the_phases_of_one_heartbeat_are_named_as_a_group():
    mother, child, *_ = signal_examples.heart_sources().T
    sources = np.c_[3 * mother, 2 * np.gradient(mother), child, np.gradient(child)]
    np.save(file := io.BytesIO(), sources @ np.random.default_rng(0).normal(size=(4, 4)))
    found = separate(gather_channels([tables.read_table(File("ecg.npy", file.getvalue()))]))
    is_mother = likeness(found.components(), sources).argmax(axis=1) < 2
    for first, second in (np.flatnonzero(is_mother) + 1, np.flatnonzero(~is_mother) + 1):
        assert f"Components {first} and {second} share a signal at a delay" in found.summary


def test_what_the_channels_lack_is_said():
    assert "little to unmix" in separated(SPIKY).summary
    found = separated(np.c_[SPIKY @ MIXING.T, SPIKY[:, 0], np.ones(len(SPIKY))])
    assert kinds(found) == ["clear"] * 3
    assert "The 5 channels hold only 3 signals" in found.summary


@pytest.mark.parametrize("scale", [1, 1e-9, 1e9])
def test_dropping_a_component_leaves_the_other_sources(scale):
    found = separated(scale * (SPIKY @ MIXING.T + 100))
    gone = likeness(found.components(), SPIKY)[:, 0].argmax()
    assert (found.cleaned([gone]) / scale - (SPIKY[:, 1:] @ MIXING[:, 1:].T + 100)).std() < 0.04
    np.testing.assert_array_equal(found.cleaned([]), found.channels.values)


def test_with_fewer_components_the_rest_stays_in_the_channels():
    found = separated(SPIKY * [1, 1, 0.01] @ MIXING.T, n_components=2)
    assert likeness(found.cleaned([0, 1]), SPIKY)[:, 2].min() > 0.99


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ([Recording(SPIKY[:, :1], 8000, "a")], "a gives one channel"),
        ([Recording(SPIKY[:20], 8000, "a")], "a has 20 samples"),
        ([Recording(SPIKY[:, [0, 0]], 8000, "a")], "copies of one signal"),
        ([Recording(0 * SPIKY, 8000, "a")], "3 of the 3 are constant"),
        ([Recording(SPIKY, 8000, "a"), Recording(SPIKY, 16_000, "b")], "a has 8000 samples a second and b has 16000"),
        ([Recording(SPIKY, 8000, "a"), signal_examples.example("hearts")], "one table, or"),
    ],
)
def test_refusals_name_the_cause(inputs, cause):
    with pytest.raises(InputError, match=cause):
        run(Settings(own=True), inputs)


LONG = separated(np.random.default_rng(1).laplace(size=(100_003, 2)))
OUTLINE = Outline(LONG.channels.values.__getitem__, LONG)


@given(st.integers(0, 99_000), st.sampled_from([20, 1001, 2500, 40_000, 100_003]))
def test_an_outline_is_short_and_loses_no_peak(start, length):
    stop, values = min(start + length, 100_003), LONG.channels.values
    rows, drawn = OUTLINE.between(start, stop)
    assert len(rows) == len(drawn) <= 2 * BINS + 4
    assert (drawn.max(axis=0) >= values[start:stop].max(axis=0)).all()
    assert (drawn.min(axis=0) <= values[start:stop].min(axis=0)).all()
    peak = start + values[start:stop, 0].argmax()
    assert np.abs(rows[drawn[:, 0] >= values[peak, 0]] - peak).min() <= (stop - start) / BINS + OUTLINE.step


def test_a_zoom_reuses_the_separation_which_goes_with_its_upload():
    upload = Recording(SPIKY @ MIXING.T, 8000, "a")
    result = run(Settings(own=True), [upload])
    assert run(Settings(own=True, start=0.5, drop=(1,)), [upload]).found is result.found
    signal_figures.board(run(Settings(own=True, drop=(1,)), [upload]))
    gc.disable()  # the server collects cycles only rarely
    kept = weakref.ref(upload.channels)
    del upload, result
    gone = kept() is None
    gc.enable()
    assert gone


@pytest.mark.parametrize("mono", [False, True])
def test_the_command_on_sound(mono, tmp_path):
    heard = 0.02 * BAND @ MIXING.T
    files = {f"{i}.wav": heard[: len(heard) - i, i] for i in range(3)} if mono else {"room.flac": heard}
    for name, samples in files.items():
        soundfile.write(tmp_path / name, samples, 16_000)
    assert main(["separate", *(str(tmp_path / name) for name in files), "--drop", "1,3", "-o", str(tmp_path)]) == 0
    sources = np.column_stack([soundfile.read(tmp_path / f"source-{i}.wav")[0] for i in (1, 2, 3)])
    assert likeness(sources, BAND[: len(sources)]).max(axis=0).min() > 0.999
    assert np.abs(sources).max() < 1
    cleaned, rate = soundfile.read(tmp_path / "cleaned.wav")
    assert (rate, likeness(cleaned, sources)[:, 1].min()) == (16_000, pytest.approx(1, abs=1e-3))


def test_the_command_on_a_table_keeps_its_axis_and_its_names_as_text(tmp_path, capsys):
    frame = pd.DataFrame(SPIKY[:2000] @ MIXING.T, columns=["=1+1", "<b>x</b>", "µV"]).assign(task="@rest", other=1.5)
    frame.insert(0, "when", pd.date_range("2024-01-02", periods=2000, freq="4ms"))
    frame.to_csv(tmp_path / "mine.csv", sep=";", decimal=",", index=False)
    command = ["separate", str(tmp_path / "mine.csv"), "-o", str(tmp_path / "out")]
    assert main([*command, "--columns", "2,3,µV", "--drop", "2"]) == 0
    sources, cleaned = (pd.read_csv(tmp_path / "out" / name) for name in ("sources.csv", "cleaned.csv"))
    assert list(sources) == ["when", "source-1", "source-2", "source-3"]
    assert (pd.to_datetime(sources["when"]) == frame["when"]).all()
    assert likeness(sources.iloc[:, 1:], SPIKY[:2000]).max(axis=0).min() > 0.99
    assert list(cleaned) == ["when", "'=1+1", "<b>x</b>", "µV", "task", "other"]
    assert (set(cleaned["task"]), set(cleaned["other"])) == ({"'@rest"}, {1.5})
    assert likeness(cleaned.iloc[:, 1:4], sources[["source-2"]].to_numpy()).max() < 1e-5
    assert b"<b>x</b>" not in (tmp_path / "out" / "figures.html").read_bytes()

    for extra, cause in [
        ("--drop=9", "no component 9"),
        ("--columns=z", "no column z"),
        ("--no-align", "for pictures"),
    ]:
        assert main([*command, extra]) == 2
        assert cause in capsys.readouterr().err


def test_unix_times_keep_their_precision_on_the_chart():
    rows = np.c_[1.7e9 + np.arange(2000) / 100, SPIKY[:2000]]
    np.save(file := io.BytesIO(), rows)
    result = run(Settings(own=True, start=0.5, stop=0.51), [tables.read_table(File("a.npy", file.getvalue()))])
    axis = signal_figures.board(result).panels[0].figure["layout"]["xaxis"]
    assert (axis["title"]["text"], axis["range"]) == ("column 1, after 1700000000", pytest.approx([10, 10.2], abs=0.02))
