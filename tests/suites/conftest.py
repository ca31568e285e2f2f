import pytest
from zoo import Pen


@pytest.fixture
def pen():
    return Pen()
