import numpy as np
import pytest
from pictures import saved

from adaptcore import samples
from adaptcore.core import progress
from adaptcore.core.mca import equations
from adaptcore.files import images, read_file
from adaptcore.files.images import Picture
from adaptcore.lab import montecarlo
from adaptcore.mca import experiment, image_experiment, stability_experiment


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
