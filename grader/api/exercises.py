"""Exercises as their authors' files: listing, reading, checking and publishing them."""

import base64
from typing import Any

from apiflask import APIBlueprint
from flask import Response, jsonify, request
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge

from grader.api.problems import MEDIA_TYPE, Problem, documented, problem
from grader.api.requests import caller
from grader.authoring.archive import read_zip, write_zip
from grader.authoring.paths import MAX_FOLDER_BYTES, checked_files
from grader.authoring.problems import BrokenExercise
from grader.doors import Refusal, context
from grader.judging.source import encode_text
from grader.sandbox.faults import SandboxFault
from grader.services import authoring, authoring_publishing
from grader.services.courses import get_course
from grader.services.errors import Invalid, TooLarge

blueprint = APIBlueprint("exercises", __name__, tag="Exercises")

_ONE = "/courses/<course>/exercises/<slug>"
_MAX_BODY_BYTES = MAX_FOLDER_BYTES * 3 // 2  # room for Base64
_ZIP = {"application/zip": {"schema": {"type": "string", "contentMediaType": "application/zip"}}}
_DOWNLOADED: Any = {"description": "The published version.", "content": _ZIP}


class _Shape(BaseModel):
    model_config = ConfigDict(from_attributes=True, extra="forbid")


class BinaryFile(_Shape):
    base64: str


class ExerciseFiles(_Shape):
    model_config = ConfigDict(extra="ignore")  # so that what GET gives can be PUT

    files: dict[str, str | BinaryFile] = Field(description="By path. A file that is not UTF-8 is in Base64.")


class Exercise(_Shape):
    slug: str
    title: str
    version: int = Field(description="How many times it has been published.")
    has_draft: bool
    has_submissions: bool
    audience: str = Field(description="A sentence on who can see it now.")


class ExerciseList(_Shape):
    exercises: list[Exercise]


class ExerciseWithFiles(Exercise, ExerciseFiles):
    pass


class Finding(_Shape):
    file: str
    case: str | None
    message: str


class Survivor(_Shape):
    line: int
    diff: str


class Review(_Shape):
    cases: int
    mistakes: int
    warnings: list[Finding]
    survivors: list[Survivor] = Field(description="Changes to the reference that no case notices.")
    mutants_tried: int
    out_of_time: bool


class PutResult(_Shape):
    changed: bool = Field(default=False, description="Whether there is a new version.")
    exercise: Exercise | None = Field(default=None, description="Null with `check`.")
    review: Review | None = Field(default=None, description="Null without `check`.")


class PutOptions(BaseModel):
    check: bool = Field(default=False, description="Only check it, and test its cases. Nothing is stored.")
    practice: bool | None = Field(
        default=None, description="Whether students see it while it is in no assignment."
    )


class ExerciseProblem(Problem):
    problems: list[Finding] = Field([], description="What is wrong with the files, if that is the cause.")


@blueprint.get("/courses/<course>/exercises")
@blueprint.output(ExerciseList, description="All of them, also those that are only drafts.")
@blueprint.doc(operation_id="listExercises", responses=documented(401, 403, 404, 503))
def index(course: str) -> Response:
    """List a course's exercises"""
    exercises = authoring.list_authored(context(), caller(), course)
    return jsonify(ExerciseList.model_validate({"exercises": exercises}).model_dump())


@blueprint.get(_ONE)
@blueprint.output(ExerciseWithFiles, description="The published version.")
@blueprint.doc(operation_id="getExercise", responses=documented(401, 403, 404, 503))
def read(course: str, slug: str) -> Response:
    """Read an exercise's files"""
    exercise, files = authoring.get_published(context(), caller(), course, slug)
    as_json = {name: _as_json(data) for name, data in files.items()}
    return jsonify(Exercise.model_validate(exercise).model_dump() | {"files": as_json})


@blueprint.get(f"{_ONE}/zip")
@blueprint.doc(
    operation_id="downloadExercise",
    responses={200: _DOWNLOADED} | documented(401, 403, 404, 503),
)
def download(course: str, slug: str) -> Response:
    """Download an exercise as a zip"""
    files = authoring.get_published(context(), caller(), course, slug)[1]
    return Response(write_zip(slug, files), mimetype="application/zip")


@blueprint.put(_ONE)
@blueprint.input(PutOptions, location="query", arg_name="options")
@blueprint.output(PutResult, description="It is sound.")
@blueprint.doc(operation_id="putExercise", responses=documented(400, 401, 403, 404, 413, 422, 429, 503))
def put(course: str, slug: str, options: PutOptions) -> Response:
    """Publish an exercise, or check it"""
    where = context(), caller(), course
    get_course(*where, needs="author")  # before a large body is read
    authoring.require_slug(slug)
    files = _sent_files(slug)
    if options.check:
        result = PutResult(review=Review.model_validate(authoring_publishing.check_files(*where, files)))
    else:
        publication = authoring_publishing.publish_files(*where, slug, files, practice=options.practice)
        result = PutResult.model_validate(publication)
    return jsonify(result.model_dump())


@blueprint.errorhandler(BrokenExercise)
def _broken(broken: BrokenExercise) -> Response:
    response = problem(Refusal(422, str(broken)))
    findings = [Finding.model_validate(each).model_dump() for each in broken.problems]
    response.set_data(jsonify({**(response.json or {}), "problems": findings}).get_data())
    return response


@blueprint.errorhandler(SandboxFault)
def _cannot_build(fault: SandboxFault) -> Response:
    return problem(Refusal(503, f"This server cannot check exercises just now. {fault}"))


def complete_spec(spec: Any, prefix: str) -> None:
    """APIFlask describes neither a body of two kinds nor an error with more members."""
    schemas, template = spec["components"]["schemas"], "#/components/schemas/{model}"
    for model in ExerciseFiles, ExerciseProblem:
        schemas[model.__name__] = model.model_json_schema(ref_template=template)
        schemas |= schemas[model.__name__].pop("$defs")
    as_json = {"application/json": {"schema": {"$ref": template.format(model="ExerciseFiles")}}}
    operation = spec["paths"][f"{prefix}/courses/{{course}}/exercises/{{slug}}"]["put"]
    operation["requestBody"] = {"required": True, "content": as_json | _ZIP}
    operation["responses"]["422"]["content"] = {
        MEDIA_TYPE: {"schema": {"$ref": template.format(model="ExerciseProblem")}}
    }


def _sent_files(slug: str) -> dict[str, bytes]:
    request.max_content_length = _MAX_BODY_BYTES
    try:
        body = request.get_data()
    except RequestEntityTooLarge:
        raise TooLarge("files", f"The request is larger than {_MAX_BODY_BYTES // 2**20} MiB.") from None
    if not body.startswith(b"PK"):  # as every zip does, whatever type it is sent as
        return checked_files((name, _as_bytes(name, file)) for name, file in _parsed(body).files.items())
    exercises = read_zip(body, slug)
    if len(exercises) > 1 and slug not in exercises:
        raise Invalid("files", f"The zip holds several exercises, and none is named {slug}.")
    return exercises[slug] if slug in exercises else exercises.popitem()[1]


def _parsed(body: bytes) -> ExerciseFiles:
    try:
        return ExerciseFiles.model_validate_json(body)
    except ValidationError as invalid:
        cause = invalid.errors()[0]["msg"]
        raise BadRequest(
            f'Send a zip, or JSON such as {{"files": {{"statement.md": "..."}}}}. {cause}.'
        ) from None


def _as_bytes(name: str, file: str | BinaryFile) -> bytes:
    if isinstance(file, str):
        return encode_text(file)
    try:
        return base64.b64decode("".join(file.base64.split()), validate=True)
    except ValueError:
        raise Invalid("files", f"{name!r} is not in Base64.") from None


def _as_json(data: bytes) -> str | dict[str, str]:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}
