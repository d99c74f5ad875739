import pytest

from grader.handlers import http_error
from grader.services.core import errors


@pytest.mark.parametrize(
    ("base", "status"), [(errors.NotFound, 404), (errors.Forbidden, 403), (errors.Conflict, 409)]
)
def test_a_subclass_of_an_error_has_its_status(base, status):
    error = http_error(type("Special", (base,), {})("No."))
    assert (error.status, error.message) == (status, "No.")


def test_the_nearest_base_decides():
    error = http_error(type("Special", (errors.TooLarge,), {})("file", "Too much."))
    assert (error.status, error.fields) == (413, {"file": "Too much."})


def test_an_error_with_no_status_is_our_fault_and_its_text_stays_with_us(app, tab):
    @app.get("/failing")
    def failing():
        raise errors.CannotStart("The database is at a secret place.")

    response = tab.get("/failing")
    assert response.status_code == 500
    assert "Something went wrong on our side" in response.text
    assert "secret" not in response.text
