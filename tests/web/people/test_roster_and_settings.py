import io

import pytest

from tests.fixtures.pages import Tab, hidden_fields, soup, text_of

IMPORT = "/courses/algebra/people/import"


@pytest.fixture
def instructor(app, classroom):
    tab = Tab(app)
    tab.sign_in(classroom.email_of(classroom.instructor))
    return tab


def upload(tab, data):
    return tab.fill(IMPORT, file=(io.BytesIO(data), "roster.csv"))


def test_a_refused_file_or_choice_of_columns_keeps_the_form(instructor):
    refused = upload(instructor, b"Name\nStudent One\n")
    assert (refused.status_code, soup(refused).select_one("[aria-invalid]")["name"]) == (422, "file")

    form = hidden_fields(upload(instructor, b"ID,Name\n1,<b>One</b>\n"))
    refused = instructor.post(IMPORT, data=form | {"column-2": "external_id"})
    assert refused.status_code == 422
    assert "cannot both be the student id" in text_of(refused)
    assert "<b>One</b>" in text_of(refused)
    assert instructor.post(IMPORT, data=form | {"content": "é"}).status_code == 422


def test_a_stale_preview_is_shown_afresh(instructor, classroom):
    form = hidden_fields(upload(instructor, b"ID\n1\n"))
    late = classroom.enrol()
    stale = instructor.post(IMPORT + "/apply", data=form)
    assert stale.status_code == 409
    assert late.name in text_of(stale)
    assert instructor.post(IMPORT + "/apply", data=hidden_fields(stale)).status_code == 303
    assert "1 unchanged" in text_of(upload(instructor, b"ID\n1\n"))


def test_refused_settings_keep_what_was_typed(instructor):
    refused = instructor.fill("/courses/algebra/settings", title="Kept", time_zone="Nowhere", page="Words.")
    assert refused.status_code == 422
    assert (soup(refused).find(id="title")["value"], soup(refused).textarea.string.strip()) == (
        "Kept",
        "Words.",
    )
    assert instructor.fill("/courses/algebra/copy", title="Copy", days="1.5").status_code == 422
