import pytest

from bordsport.envs.games import GAMES
from tests.envs.adapters.seats import SEATS


@pytest.fixture(params=GAMES)
def game(request):
    return request.param


@pytest.fixture(params=SEATS)
def sit(request):
    return SEATS[request.param]
