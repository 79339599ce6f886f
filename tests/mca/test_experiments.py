import re

import numpy as np
import pytest
from pictures import saved

from adaptcore import catalog, load_image, samples
from adaptcore.core import progress
from adaptcore.core.mca import equations
from adaptcore.files import File, images, read_file
from adaptcore.files.images import Picture
from adaptcore.lab import montecarlo
from adaptcore.lab.study import vector
from adaptcore.mca import curves, experiment, image_experiment, stability_experiment


def test_the_measures_follow_their_definitions():
    settings = experiment.Settings(trials=1, steps=50, p=0.7)
    state, _, X = montecarlo.drawn(settings.problem, 0)
    *_, (before, _), (W, R) = equations.run(X, state.W.copy(), settings.d, 0.7, settings.eta)
    norms, quadratic, gram = np.linalg.norm(W, axis=0), np.diag(W.T @ R @ W), np.abs(W.T @ W)
    expected = [
        np.abs(W[[2, 1, 0], [0, 1, 2]]) / norms,
        norms,
        quadratic,
        quadratic / norms**2,
        (gram - np.diag(gram.diagonal())).max(axis=1),
        norms / np.linalg.norm(before, axis=0),
    ]
    np.testing.assert_allclose(experiment.run(settings).curves.measures[0, :, :, -1], expected, atol=1e-10)


def test_too_large_an_eta_gives_the_count_the_safe_eta_and_the_curve_up_to_the_blow_up():
    result = experiment.run(experiment.Settings(eta=0.3, p=0.6, known=True, start="near"))
    assert "20 of 20 trials diverged" in result.summary
    assert "0.127," in result.summary
    assert np.isfinite(result.curves.by_column.lost[..., 0]).all()
    assert np.isnan(result.curves.by_column.lost[..., -1]).all()
    assert result.tables()["curves"]["diverged_so_far"][-1] == 20


def test_diverged_trials_are_not_averaged_in():
    result = experiment.run(experiment.Settings(eta=0.05))
    assert 0 < len(result.curves.blow_ups) < 20
    np.testing.assert_allclose(result.curves.measures[0, 1, :, -1], np.sqrt([1, 2, 4]), rtol=1e-3)


def test_the_fastest_point_is_ten_times_faster_by_simulation():
    paper = stability_experiment.Settings()
    slow, fast = (stability_experiment.run(settings) for settings in (paper, stability_experiment.fastest(paper)))
    assert fast.ok
    assert slow.point.thousandfold.low > 10 * fast.point.thousandfold.high


@pytest.mark.parametrize("changes", [{"start": "orthonormal"}, {"start": "large"}, {"known": False}])
def test_the_fastest_point_survives_the_actual_start(changes):
    result = stability_experiment.run(stability_experiment.fastest(stability_experiment.Settings(**changes)))
    assert result.ok
    assert result.point.distance.spread[0, -1] < 0.1


def test_the_simulated_map_agrees_with_the_exact_boundary():
    result = stability_experiment.run(stability_experiment.Settings())
    ratio = stability_experiment.MAP_ETA[:, None] / result.exact_eta(stability_experiment.MAP_P)
    assert (result.diverging[ratio < 0.95] == 0).all()
    assert (result.diverging[ratio > 1.5] == 1).all()


def test_image_mca_reaches_the_exact_error():
    result = image_experiment.run(image_experiment.Settings(image="cat", r=16, eta=0.2, steps=4000))
    values = result.blocks.eigenvalues
    exact = 100 * (1 - np.sqrt(values[16:].sum() / values.sum()))
    assert result.blocks.error(result.exact_basis) == pytest.approx(exact)
    assert exact <= result.error < exact + 1


@pytest.mark.parametrize("shape", [(13, 70), (45, 31, 3), (9, 3000)])
def test_image_mca_takes_any_size_and_colour(rng, shape):
    result = image_experiment.run(image_experiment.Settings(image="upload"), [Picture(rng.random(shape), "mine")])
    blocks = result.blocks
    assert blocks.original.ndim == len(shape)
    nothing_left = blocks.original - blocks.removed(np.eye(64))
    np.testing.assert_allclose(nothing_left[:, :8], nothing_left[:, 8:16], atol=1e-5)


def test_a_jpeg_is_pointed_out():
    def summary(kind):
        picture = images.decode(read_file(saved(samples.sample("camera").pixels, kind, quality=30)))
        return image_experiment.run(image_experiment.Settings(image="upload"), [picture]).summary

    assert "JPEG" in summary("JPEG")
    assert "JPEG" not in summary("PNG")


def test_the_search_for_the_fastest_point_can_be_stopped_between_trials():
    def leave(fraction, stage):
        if fraction >= 0.5:
            raise TimeoutError

    with pytest.raises(TimeoutError), progress.watch(leave):
        stability_experiment.fastest(stability_experiment.Settings(trials=4))


@pytest.mark.parametrize("p", [0.0, 0.6, 1.0, 1.5])
def test_the_printed_limit_is_stable_when_typed_in(p):
    settings = stability_experiment.Settings(p=p, trials=2)
    printed = float(re.search(r"η = ([\d.]+\d)", stability_experiment.run(settings).summary)[1])
    result = stability_experiment.run(settings.but(eta=printed))
    assert 0.99 * settings.eta_max < printed < settings.eta_max
    assert result.ok
    assert result.point.distance.spread[0, -1] < result.point.distance.spread[0, 0]


def test_a_limit_that_is_a_round_number_is_not_offered():
    assert [curves.rounded_down(limit) for limit in (0.2, 0.12763, 0.0)] == ["0.199", "0.127", "0"]


def test_an_unstable_eta_is_never_ok_even_before_it_shows():
    result = experiment.run(experiment.Settings(eta=0.223, known=True, start="near", steps=20))
    assert not result.curves.blow_ups
    assert not result.ok
    assert "cannot settle" in result.summary


def test_several_p_reports_divergence_at_the_chosen_p():
    result = experiment.run(experiment.Settings(view="several", p=0, eta=0.1, known=True, start="near", trials=4))
    assert not any(other.blow_ups for other in result.by_p.values())
    assert not result.ok
    assert "At your p = 0: 4 of 4 trials diverged" in result.summary
    assert result.tables()["several-p"]["diverged_p0"][-1] == 4
    strip = image_experiment.run(image_experiment.Settings(view="strip", image="brick", eta=0.4, p=0, steps=50))
    assert "At your p = 0, W diverged" in strip.summary


def test_several_p_compares_trial_by_trial():
    result = experiment.run(experiment.Settings(view="several", p=1.5, known=True))
    delay = np.median(result.curves.arrivals - result.by_p[1.0].arrivals)
    assert f"your p = 1.5 is behind p = 1 by a median of {delay:.0f} " in result.summary
    assert "no clear difference" in experiment.run(result.settings.but(p=1.001)).summary


def test_the_view_in_3d_says_when_it_shows_another_problem():
    assert "another problem: n = 3, r = 2" in experiment.run(experiment.Settings(view="space", trials=2)).summary
    assert "another" not in experiment.run(experiment.Settings(view="space", n=3, r=2, trials=2)).summary


def test_the_interval_of_the_median_trial_holds_the_truth():
    runs = [experiment.run(experiment.Settings(seed=seed, steps=1500)).curves for seed in range(40)]
    truth = np.median(np.nan_to_num([run.arrivals for run in runs], nan=np.inf))
    assert np.mean([run.arrival.low <= truth <= run.arrival.high for run in runs]) >= 0.9


@pytest.mark.parametrize("changes", [{}, {"p": 0.6, "eta": 0.05}, {"p": 1.5, "eta": 0.2}])
def test_the_predicted_rate_is_the_simulated_one(changes):
    scores = stability_experiment.run(stability_experiment.Settings(**changes)).scores()
    simulated, predicted = (scores[f"thousandfold_steps{end}"].estimate.value for end in ("", "_theory"))
    assert simulated == pytest.approx(predicted, rel=0.1)


@pytest.mark.parametrize("spectrum", [(1, 2, 3, 5, 7, 10), (0.5, 1, 2, 4, 4, 4)])
def test_with_a_running_estimate_its_own_error_is_what_is_left(spectrum):
    table = experiment.run(experiment.Settings(spectrum=spectrum, steps=8000, trials=40)).tables()["distance"]
    assert table["distance_mean"][-1] == pytest.approx(table["distance_theory"][-1], rel=0.2)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [({"eta": 0.3}, "unstable"), ({"steps": 20}, "too rough"), ({"steps": 20, "known": True}, "only near")],
)
def test_where_theory_does_not_apply_none_is_drawn_and_the_chart_says_why(changes, reason):
    result = experiment.run(experiment.Settings(trials=2, **changes))
    figure = catalog.board(result).panels[-1].figure
    assert np.isnan(result.tables()["distance"]["distance_theory"]).all()
    assert not any("theory" in trace["name"] for trace in figure["data"])
    assert reason in figure["layout"]["annotations"][0]["text"]


@pytest.mark.parametrize("known", [False, True])
def test_one_update_shows_the_numbers_that_the_run_took(known):
    result = experiment.run(experiment.Settings(view="space", known=known, eta=0.03, p=0.7, trials=1))
    for index in (0, 9, 40):
        lines = catalog.explain(result, index / (len(result.curves.steps) - 1))
        assert f"step {result.curves.steps[index]}:" in lines[0]
        assert lines[-2].endswith(vector(result.path[index, -1]))
        assert len(lines) <= 8
    assert "diverged" in catalog.explain(experiment.run(result.settings.but(eta=0.4, p=0)), 1)[0]


def test_the_saved_reconstruction_is_that_of_the_step_shown():
    result = image_experiment.run(image_experiment.Settings(image="camera", eta=0.15))
    for playhead, index in ((0, 0), (0.4, 10), (1, -1)):
        picture = load_image(File("saved.png", catalog.files(result, playhead)["reconstruction.png"]()))
        expected = np.clip(result.blocks.without(result.learning.basis(index)), 0, 1)
        np.testing.assert_allclose(picture, expected, atol=0.6 / 255)
    assert catalog.explain(result, 0.4)[-2].endswith(vector(result.learning.path[10, -1]))


@pytest.mark.parametrize("shape", [(83, 61), (64, 50, 3)])
def test_a_reduced_removal_is_the_whole_one_averaged(rng, shape):
    blocks = image_experiment.Blocks(Picture(rng.integers(256, size=shape, dtype=np.uint8), "noise"))
    basis, height, width = blocks.eigenvectors[:, :20], shape[0] // 2, shape[1] // 2
    squares = blocks.removed(basis)[: 2 * height, : 2 * width].reshape(height, 2, width, 2, *shape[2:])
    np.testing.assert_allclose(blocks.removed(basis, 2), squares.mean(axis=(1, 3)), atol=1e-6)
