import pytest

HALL = "############\n#S........S#\n############"


@pytest.fixture
def hall(tmp_path):
    (tmp_path / "hall.map").write_text(HALL)
    return tmp_path / "hall.map"
