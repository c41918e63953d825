import pytest
from shapes import area, volume


@pytest.mark.parametrize("side", [1, 2], ids=["a or b", "$(c) *"])
def test_area(side):
    assert area(side) == side ** 2


@pytest.mark.skip
def test_skipped():
    pass


def test_volume():
    assert volume(3) == 27
