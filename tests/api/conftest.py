import pytest

from tests.api.tour import Tour


@pytest.fixture
def tour(app, classroom, grade_queued, warm_builds, receiver):
    return Tour(app, classroom, grade_queued, f"{receiver.url}/hook")
