"""The API as others meet it: by the manual with curl, and by a client that is generated from its file."""

import json
import re
import subprocess
import sys
from pathlib import Path

import httpx

from tests.fixtures.api import operations_in
from tests.fixtures.installation import CHECKOUT
from tests.fixtures.processes import GRADER, PATIENCE_SECONDS, find_program, grader_environment, run_grader
from tests.fixtures.visitor import SOLUTION

MANUAL = (CHECKOUT / "docs" / "api.md").read_text()
MAIN_JOB = """
import sys
from generated import client, schemas

def done(answer):
    assert not isinstance(answer, schemas.Problem), answer
    return answer

where = {"course": "starter"}
plan = schemas.NewAssignment(title="Week 1", points={"sigmoid-relu": 10}, is_draft=False)
done(client.create_assignment(data=plan, **where))
work = schemas.NewSubmission(student="s-1", source=sys.argv[1])
sent = done(client.create_submission(data=work, slug="sigmoid-relu", **where))
print(done(client.get_submission(submission_id=sent.id, wait=60)).report.verdict)
print([(row.student, row.points) for row in done(client.list_grades(**where)).items])
print(client.get_submission(submission_id="none").status)
"""


def output_of(*command, folder, **environment):
    path = f"{Path(GRADER).parent}:{grader_environment()['PATH']}"
    env = grader_environment() | {"PATH": path, "no_proxy": "*", "NO_PROXY": "*"} | environment
    run = subprocess.run(
        command, cwd=folder, env=env, capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def test_the_walk_through_prints_what_the_manual_shows(context, start_serve, tmp_path):
    for program in "curl", "jq":
        find_program(program, package=program)
    walk_through = MANUAL.partition("## Walk-through")[2].partition("\n## ")[0]
    script, shown = (
        "".join(re.findall(f"```{kind}\n(.*?)```", walk_through, re.S)) for kind in ("sh", "text")
    )
    data_dir = str(context.settings.data_dir)
    url = start_serve(data_dir=data_dir).url
    printed = output_of(
        "bash", "-euo", "pipefail", "-c", script, folder=tmp_path, GRADER_URL=url, GRADER_DATA_DIR=data_dir
    )
    assert printed == shown


def test_the_manual_lists_each_operation_with_its_rights(tab):
    rows = {
        (f"{method.upper()} {path.removeprefix('/api/v1')}", ", ".join(operation["x-rights"]))
        for method, path, operation in operations_in(tab.get("/api/v1/openapi.json").json).values()
    }
    assert (
        set(re.findall(r"^\| `([A-Z]+ /.*?)` \| (.*?) \|", MANUAL.replace("…", "/courses/{course}"), re.M))
        == rows
    )


def test_a_generated_client_does_the_main_job(context, start_serve, tmp_path):
    url = start_serve(data_dir=context.settings.data_dir).url
    token = run_grader("token", "create", "--name", "LMS", data_dir=context.settings.data_dir).stdout.strip()
    (tmp_path / "openapi.json").write_bytes(httpx.get(f"{url}/api/v1/openapi.json", trust_env=False).content)
    output_of("clientele", "start-api", "--file", "openapi.json", "--output", "generated", folder=tmp_path)
    headers = json.dumps({"Authorization": f"Bearer {token}"})
    printed = output_of(
        sys.executable, "-c", MAIN_JOB, SOLUTION, folder=tmp_path, BASE_URL=url, HEADERS=headers, TIMEOUT="90"
    )
    assert printed.splitlines() == ["passed", "[('s-1', 10.0)]", "404"]
