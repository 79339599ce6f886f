import subprocess
import sys

import pytest

import adaptcore


def printed(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip()


def test_using_the_package_loads_neither_streamlit_nor_plotly():
    assert printed("import sys; from adaptcore import *; print(*{'streamlit', 'plotly'} & set(sys.modules))") == ""


def test_the_server_can_listen_before_the_algorithms_load():
    assert printed("import sys, adaptcore.cli.main, app; print(*{'numba', 'cv2', 'pandas'} & set(sys.modules))") == ""


def test_public_names_are_listed_and_others_are_refused():
    assert set(adaptcore.__all__) <= set(dir(adaptcore))
    with pytest.raises(AttributeError, match="FastIca"):
        adaptcore.FastIca  # noqa: B018
