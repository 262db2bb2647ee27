import pytest

from bordsport.envs.core.game import BACKENDS


@pytest.fixture(params=BACKENDS)
def backend(request):
    return request.param
