import pytest

from breakplay import BreakplayError
from breakplay.cli.units import parse_seconds, parse_steps


@pytest.mark.parametrize("text", ["1500000", "1,500,000", "1_500_000", "1.5M", "1500k", "1.5e6"])
def test_steps(text):
    assert parse_steps(text) == 1_500_000


@pytest.mark.parametrize("text", ["5400", "5400s", "90m", "90 min", "1.5h", "1h30m"])
def test_seconds(text):
    assert parse_seconds(text) == 5400


@pytest.mark.parametrize("parse", [parse_steps, parse_seconds])
@pytest.mark.parametrize("text", ["", "-5", "lots", "inf", "1,5", "500ms", "1:30"])
def test_anything_else_is_refused_with_an_example(parse, text):
    with pytest.raises(BreakplayError, match="such as"):
        parse(text)
