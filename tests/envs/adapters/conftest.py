import pytest

from bordsport.envs.games import GAMES
from tests.envs.adapters import seats
from tests.envs.adapters.seats import SEATS


@pytest.fixture(params=GAMES)
def game(request):
    return request.param


@pytest.fixture(params=SEATS)
def sit(request):
    return SEATS[request.param]


@pytest.fixture(autouse=True)
def on_each_backend(backend, monkeypatch):
    """Every test here runs on both back ends."""
    monkeypatch.setitem(seats.COMMON, "backend", backend)
