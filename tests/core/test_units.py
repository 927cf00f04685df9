import pytest
from hypothesis import given
from hypothesis import strategies as st

from stillruns.units import format_seconds, format_size, parse_seconds, parse_size


@pytest.mark.parametrize("text", ["1536 MB", "1.5g", " 1.5 GiB ", 3 * 2**29])
def test_sizes_are_powers_of_1024(text):
    assert parse_size(text) == 3 * 2**29


@pytest.mark.parametrize("text", [5400, "5400s", "90 min", "1.5 Hours"])
def test_durations(text):
    assert parse_seconds(text) == 5400


@pytest.mark.parametrize("parse", [parse_size, parse_seconds])
@pytest.mark.parametrize("text", ["", 0, -1, None, True, "1,5 m", "1.024 m", "5 months", "1e9"])
def test_what_is_wrong_or_ambiguous_is_refused(parse, text):
    with pytest.raises(ValueError, match="such as"):
        parse(text)


@given(st.integers(1, 2**48))
def test_what_is_shown_can_be_typed_back(number):
    assert parse_size(format_size(number)) == pytest.approx(number, rel=0.05)
    assert parse_seconds(format_seconds(number)) == pytest.approx(number, rel=0.05)
