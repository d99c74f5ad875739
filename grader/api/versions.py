"""An exercise's published versions."""

from datetime import datetime

from pydantic import Field

from grader.api.exercises import (
    Based,
    ExerciseProblem,
    Published,
    StoredFile,
    as_json,
    refuse_broken,
)
from grader.api.framework.files import BinaryFile
from grader.api.framework.operations import Operations
from grader.api.framework.shapes import Paged, Query, ResponseBody, at, page_of
from grader.engine.building.problems import BrokenExercise
from grader.services.access.course_access import CourseAccess
from grader.services.authoring import history, publishing

blueprint = Operations(__name__, "Exercises", "/courses/<course>/exercises/<slug>/versions")
blueprint.register_error_handler(BrokenExercise, refuse_broken)


class Version(ResponseBody):
    number: int
    title: str
    published_at: datetime
    who: str | None = Field(description="Null if the audit log does not say, or without the right `read`.")
    is_current: bool
    changes_grading: bool = Field(description="Whether it may grade otherwise than the version before it.")


class FileChange(ResponseBody):
    file: str = at("name")
    diff: str = Field(description="Lines of the other version start with -, and those of this one with +.")


class VersionWithFiles(Version):
    files: dict[str, str | BinaryFile | StoredFile] = Field(description="By path, as an exercise has them.")
    changes: list[FileChange]


class _Against(Query):
    against: int | None = Field(default=None, description="The version to compare with. Else the one before.")


@blueprint.operation("GET", "author", gives=page_of(Version))
def list_versions(course: CourseAccess, slug: str, query: Paged) -> object:
    """List an exercise's versions, newest first"""
    return history.list_versions(course, slug, query.cursor)


@blueprint.operation("GET /<int:number>", "author", gives=VersionWithFiles)
def get_version(course: CourseAccess, slug: str, number: int, query: _Against) -> object:
    """Read a version's files, and what it changed"""
    version = history.get_version(course, slug, number, query.against)
    return vars(version.entry) | {"files": as_json(version.files), "changes": version.differences}


@blueprint.operation(
    "POST /<int:number>/restore", "author", gives=Published, refuses=(409, 429), problem=ExerciseProblem
)
def restore_version(course: CourseAccess, slug: str, number: int, query: Based) -> object:
    """Publish a version's files again, as a new version"""
    return publishing.restore(course, slug, number, query.revision)
