import subprocess
import sys

import pytest

import adaptcore


def printed(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip()


def test_using_the_package_loads_neither_streamlit_nor_plotly():
    assert printed("import sys; from adaptcore import *; print(*{'streamlit', 'plotly'} & set(sys.modules))") == ""


def test_fitting_loads_only_the_core():
    loaded = printed(
        "import sys, numpy as np; from adaptcore import FastICA, GRKRSL, MollerMCA; "
        "X = np.random.default_rng(0).laplace(size=(2000, 2)); "
        "FastICA().fit(X); MollerMCA().fit(X).partial_fit(X); GRKRSL(2).run(X[:, 0], X[:, 0]); print(*sys.modules)"
    ).split()
    assert not {"streamlit", "plotly", "cv2", "PIL", "pandas", "sklearn"} & set(loaded)
    assert {name.split(".")[1] for name in loaded if name.startswith("adaptcore.")} == {"core"}


def test_the_server_can_listen_before_the_algorithms_load():
    assert printed("import sys, adaptcore.cli.main, app; print(*{'numba', 'cv2', 'pandas'} & set(sys.modules))") == ""


def test_a_first_page_does_not_wait_for_the_parts_of_scipy_that_others_need():
    slow = "{'scipy.fft', 'scipy.optimize', 'scipy.signal', 'scipy.stats'}"
    assert printed(f"import sys, adaptcore.catalog; print(*{slow} & set(sys.modules))") == ""


def test_public_names_are_listed_and_others_are_refused():
    assert set(adaptcore.__all__) <= set(dir(adaptcore))
    with pytest.raises(AttributeError, match="FastIca"):
        adaptcore.FastIca  # noqa: B018


def test_every_kernel_loads_where_numba_can_cache_nothing():
    program = """
from numba.core.caching import CacheImpl
CacheImpl._locator_classes.clear()
import adaptcore.catalog, adaptcore.tools.echo.cancel
"""
    assert printed(program + "print('loaded')") == "loaded"
