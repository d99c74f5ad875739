"""Requests that schemathesis makes up from the OpenAPI file. FUZZ_EXAMPLES=200 makes a longer run."""

import os
from collections import Counter
from urllib.parse import quote

import hypothesis
import schemathesis
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from grader.services.accounts import tokens
from tests.fixtures.context import on_both_databases, on_postgresql

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 5))
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
# What takes away things that the others need comes last.
LAST = ["applyRegrade", "discardRegrade", "deleteAssignment", "removePerson", "setRole", "erasePerson"]


@(on_both_databases if "FUZZ_EXAMPLES" in os.environ else on_postgresql)  # which is the stricter about values
def test_no_request_gives_a_server_error_or_an_undocumented_answer(app, context, tour):
    tour.build()
    context.wakeups.close()  # Nothing grades, so nothing must wait for that.
    headers = {"Authorization": f"Bearer {tokens.create_admin_token(context, 'fuzzing')}"}
    schema, answers = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", app), Counter()
    schema.config.generation.update(with_security_parameters=False)
    real = tour.ids | {"student": tour.ids["person"].removeprefix("student:"), "exercise": "double"}
    real |= {"kept": real["person"], "other": "student:r1", "points": {"spare": 1}}

    def make_real(values, names):
        for name in values.keys() & names if isinstance(values, dict) else ():
            if type(values[name]) is type(real[name]):
                values[name] = real[name]

    def fuzz(id):
        operation = schema.find_operation_by_id(id)
        modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

        @hypothesis.seed(1)
        @hypothesis.settings(
            max_examples=EXAMPLES, phases=["generate"], suppress_health_check=list(hypothesis.HealthCheck)
        )
        @hypothesis.given(st.one_of(modes), st.integers(0, 4))
        def send(case, luck):
            # Mostly real ids, to get past 404. The course is always real.
            names = real.keys() if luck < 4 else {"course"}
            case.path_parameters = (case.path_parameters or {}) | {
                name: quote(str(real[name]), safe="") for name in names & (case.path_parameters or {}).keys()
            }
            make_real(case.query, names)
            make_real(case.body, names)
            if key := (case.headers or {}).get("Idempotency-Key"):  # or most would be conflicts
                case.headers["Idempotency-Key"] = f"{answers.total()}{key}"
            if id == "createWebhook":  # only ever to our own receiver
                case.body = (case.body if isinstance(case.body, dict) else {}) | {"url": f"{tour.hook_url}-2"}
            response = case.call(headers=headers)
            case.validate_response(response, checks=CHECKS)
            answers[id, response.status_code] += 1

        send()

    for id in [
        *sorted(tour.operations.keys() - LAST, key=lambda id: (tour.operations[id][0] == "delete", id)),
        *LAST,
    ]:
        fuzz(id)
    print(f"{answers.total()} requests:", Counter(status for _, status in answers.elements()))
    assert {id for id, status in answers if status != 404} >= set(tour.operations) - {"discardRegrade"}
    assert len({id for id, status in answers if status < 300}) > len(tour.operations) * 2 / 3
