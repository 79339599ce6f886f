import numba
import numpy as np

from adaptcore.core import simd


def test_exp_matches_numpy_and_keeps_far_values_tiny():
    @numba.njit
    def apply(x):
        for i in range(0, x.size, simd.WIDTH):
            simd.store(x, i, simd.exp(simd.load(x, i)))
        return x

    x = -np.geomspace(1e-12, 500, 4000)
    np.testing.assert_allclose(apply(x.copy()), np.exp(x), rtol=1e-13)
    assert (apply(np.array([-1e3, -1e300, -np.inf, -700] * 2)) < 1e-250).all()
