import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adaptcore import InputError, catalog
from adaptcore.lab import comparing, links
from adaptcore.reports import export
from adaptcore.ui import frames

QUICK = {"trials": 3, "steps": 200, "samples": 200, "starts": 3, "echo_taps": 8}
# A level that is never reached, the interval of one trial, and a theory that does not apply.
MAY_BE_MISSING = re.compile("^samples to|_low|_high|theory")


def any_value(name, spec):
    number = st.floats(spec.low, spec.high) | st.sampled_from([spec.low, spec.high])
    if spec.kind == "choice":
        return st.sampled_from([option for option in spec.options if option != "sweep"] or [""])
    if spec.kind == "positions":
        return st.lists(st.integers(1, 4), max_size=2, unique=True)
    if spec.kind == "switch":
        return st.booleans()
    if spec.kind == "several":
        return st.lists(st.sampled_from(list(spec.options)), min_size=2, max_size=2)
    if spec.kind == "numbers":
        return st.lists(number, min_size=spec.length[0], max_size=4).map(sorted)
    return st.integers(int(spec.low), int(QUICK.get(name, spec.high))) if spec.whole else number


def any_settings(data, kind):
    specs = kind.specs()
    changes = {name: value for name, value in QUICK.items() if name in specs}
    for name, value in data.draw(
        st.fixed_dictionaries({name: any_value(name, spec) for name, spec in specs.items()})
    ).items():
        try:
            changes = kind(**changes | {name: value}).values()
        except InputError:
            continue
    return kind(**changes)


def assert_finite_or_explained(settings):
    try:
        result = catalog.run(settings)
    except InputError as error:
        assert re.search(
            "upload|singular|pictures|picture,|recordings|removed|no (column|component|channel)|one channel|channels;",
            str(error),
        )
        return
    assert not re.search(r"\bnan\b|\binf\b", result.summary)
    for playhead in (0.0, 0.4, 1.0):
        frames.to_json(
            frames.of(
                comparing.with_pinned(catalog.board(result, playhead), catalog.board(result), "A", 0)[0], result.summary
            )
        )
    for table in result.tables().values():
        assert export.to_csv(table)
        columns = [np.asarray(column) for name, column in table.items() if not MAY_BE_MISSING.search(name)]
        assert not result.ok or all(np.isfinite(column).all() for column in columns if column.dtype.kind == "f")


@pytest.mark.parametrize("page", catalog.KINDS)
@given(data=st.data())
def test_any_settings_survive_a_link_and_a_file_and_give_a_finite_or_explained_result(page, data):
    settings = any_settings(data, catalog.KINDS[page])
    assert links.from_link(links.to_link(settings), catalog.KINDS) == settings
    assert links.from_json(links.to_json(settings), catalog.KINDS) == settings
    assert_finite_or_explained(settings)


@pytest.mark.parametrize(
    ("page", "name"),
    [
        (page, name)
        for page, kind in catalog.KINDS.items()
        for name, spec in kind.specs().items()
        if spec.kind == "slider"
    ],
)
def test_both_ends_of_every_slider(page, name):
    kind = catalog.KINDS[page]
    spec, base = kind.spec(name), kind(**{key: value for key, value in QUICK.items() if key in kind.specs()})
    for end in (spec.low, getattr(base, spec.at_most) if spec.at_most else spec.high):
        capped = {other: min(getattr(base, other), end) for other, its in kind.specs().items() if its.at_most == name}
        assert_finite_or_explained(base.but(**{name: end}, **capped))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_opens(encoding):
    settings = catalog.KINDS["stability"](p=0.7)
    assert links.from_json(links.to_json(settings).replace("\n", "\r\n").encode(encoding), catalog.KINDS) == settings


def test_a_link_may_be_short_behind_a_proxy_and_carry_tracking():
    opened = links.from_link("https://example.org/class/minor-components/?eta=0.02&utm_source=mail#top", catalog.KINDS)
    assert opened == catalog.KINDS["minor-components"](eta=0.02)


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ("/minor-components?eta=7", "eta must be between 0.001 and 0.4, not 7"),
        ("/minor-components?trials=1000000000", "trials must be between 1 and 1000"),
        ("/minor-components?p=nan", "p must be a finite number"),
        ("/minor-components?n=2", "r must be at most n"),
        ("/minor-components?weights=4,2", "weights must be strictly increasing"),
        ("/minor-components?known=maybe", "known must be true or false"),
        ("/minor-components?etta=1", "'etta' is not a setting"),
        ("/minor-components?v=2", "v must be 1"),
        ("/sparse-filter?lam=two", "lam must be a number"),
        ("/sparse-filter?trials=1000&taps=128&samples=20000&view=shape", "trials: at most"),
        ("/nowhere?p=1", "page must be one of"),
    ],
)
def test_a_bad_link_names_the_field(link, message):
    with pytest.raises(InputError, match=message):
        links.from_link(link, catalog.KINDS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not a settings file"),
        ("[]", "settings is missing"),
        ('{"version": 9, "page": "stability", "settings": {}}', "version must be 1"),
        ('{"version": "1", "page": "stability", "settings": {}}', "version must be a whole number, not '1'"),
        ('{"version": 1, "page": [], "settings": {}}', "page must be one of"),
        ('{"version": 1, "page": "stability", "settings": {"eta": "0.1"}}', "eta must be a finite number"),
        ('{"version": 1, "page": "stability", "settings": {"eta": 1' + "0" * 400 + "}}", "eta must be"),
    ],
)
def test_a_bad_file_names_the_field(text, message):
    with pytest.raises(InputError, match=message):
        links.from_json(text, catalog.KINDS)
