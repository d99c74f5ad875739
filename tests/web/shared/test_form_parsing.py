from flask import Request
from hypothesis import example, given
from hypothesis import strategies as st

from grader.web.shared.form_parsing import MAX_FIELDS, FormRequest

FORM = "application/x-www-form-urlencoded"


@given(st.lists(st.sampled_from([*"a=&+%4\u00e9;", "%41", "%C3", "%A9", "%2B", "%26"])).map("".join))
@example("a=" + "%C3%A9b" * 10_000)
def test_a_form_reads_as_werkzeug_reads_it(body):
    ours, theirs = (
        kind.from_values(method="POST", data=body, content_type=FORM).form for kind in (FormRequest, Request)
    )
    assert list(ours.lists()) == list(theirs.lists())


def test_a_form_with_too_many_fields_is_refused(app):
    def send(fields):
        return app.test_client().post("/sign-in", data="&".join("a" * fields), content_type=FORM)

    assert "The form had expired" in send(MAX_FIELDS).text
    refused = send(MAX_FIELDS + 1)
    assert (refused.status_code, "too many fields" in refused.text) == (413, True)
