"""Downloading exercises as zips, and uploading them. A download records what it was made from."""

import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import IO, Literal

from sqlalchemy.orm import Session

from grader.engine.building.archive import read_origins, read_zip, zip_on_disk
from grader.engine.building.origin import ORIGIN_FILE, Origin
from grader.engine.building.paths import SLUG_RULE, is_slug
from grader.engine.building.problems import BrokenExercise, Problem
from grader.engine.model.blobs import Files
from grader.services.access.course_access import CourseAccess
from grader.services.authoring import editing, history
from grader.services.authoring.editing import ExerciseDraftView
from grader.services.authoring.file_changes import compare_files, files_digest
from grader.services.authoring.publishing import publish_draft
from grader.services.core.builds import BUILD_SECONDS
from grader.services.core.errors import Conflict, NotFound, Throttled
from grader.services.core.revisions import NOTHING, EditConflict
from grader.services.exercises.downloads import Download
from grader.store import blobs


@dataclass(frozen=True)
class ImportedExercise:
    slug: str
    outcome: Literal["published", "unchanged", "draft", "refused"]
    problems: tuple[Problem, ...] = ()
    conflict: EditConflict | None = None  # with the draft if it is refused, and else with the published files
    is_owed_a_regrade: bool = False
    lost_markings: int = 0


def export_published(course: CourseAccess, slug: str) -> Download:
    exercise, files = editing.get_published(course, slug)
    return _zip(course, slug, files, exercise.revision)


def export_draft(course: CourseAccess, slug: str) -> Download:
    course.require("author")
    with course.context.reading() as session:
        draft = editing.draft_in(session, course.id, slug)
        base = history.versions_in(session, course.id, slug)[: draft.base_version]
        revision = editing.files_id(base[-1].files_key) if base else NOTHING
    return _zip(course, slug, draft.files, revision)


def import_zip(
    course: CourseAccess,
    data: bytes | IO[bytes],
    name: str,
    *,
    publish: bool = False,
    replace_drafts: bool = False,
    overwrite: Collection[str] = (),
) -> list[ImportedExercise]:
    """Each exercise becomes a draft. `name` is the slug of one that is in no folder.

    `replace_drafts` spares a draft that was saved after the zip was downloaded. To replace such a draft,
    `overwrite` names it as slug/revision.
    """
    course.require("author")
    deadline, results = time.monotonic() + BUILD_SECONDS, []
    exercises, origins = read_zip(data, name), read_origins(data, name)
    for slug, files in exercises.items():
        if not is_slug(slug):
            results.append(
                ImportedExercise(slug, "refused", (Problem(slug, f"Rename this folder. {SLUG_RULE}"),))
            )
            continue
        blobs.write(course.context.writing, files.values())
        try:
            with course.locked() as session:
                draft = _store(session, course, slug, files, origins.get(slug), replace_drafts, overwrite)
        except EditConflict as conflict:
            results.append(ImportedExercise(slug, "refused", conflict=conflict))
            continue
        result = ImportedExercise(slug, "draft" if draft.exercise.has_draft else "unchanged")
        if draft.is_behind:
            with course.context.reading() as session:
                result = replace(result, conflict=_behind(session, course, draft))
        elif publish and draft.exercise.has_draft:
            result = _published(course, draft, deadline)
        results.append(result)
    return results


def _zip(course: CourseAccess, slug: str, files: Files, revision: str) -> Download:
    origin = Origin(course=course.slug, revision=editing.published_part(revision), files=files_digest(files))
    files = files | {ORIGIN_FILE: origin.as_bytes()}
    return Download(f"{slug}.zip", zip_on_disk(slug, files), files_digest(files))


def _store(
    session: Session,
    course: CourseAccess,
    slug: str,
    files: Files,
    origin: Origin | None,
    replace_drafts: bool,
    overwrite: Collection[str],
) -> ExerciseDraftView:
    try:
        before = editing.draft_in(session, course.id, slug)
    except NotFound:
        before = None
    if before and before.files == files:
        return before
    if before and before.exercise.has_draft and f"{slug}/{before.exercise.revision}" not in overwrite:
        is_newer = origin is not None and origin.files != files_digest(before.files)
        if is_newer or not replace_drafts:
            message = "It has a draft here, which this would replace."
            message += " The zip was not downloaded from that draft." if is_newer else ""
            raise EditConflict(message, before.exercise.revision, compare_files(before.files, files))
    versions = history.versions_in(session, course.id, slug)
    base = history.number_of(versions, origin.revision) if origin else None
    editing.store_draft(session, course.id, slug, files, base)
    course.audit(session, f"uploaded the exercise {slug}")
    return editing.draft_in(session, course.id, slug)


def _behind(session: Session, course: CourseAccess, draft: ExerciseDraftView) -> EditConflict:
    exercise = draft.exercise
    message = (
        f"The zip was not made from version {exercise.version}, and publishing it would undo that version."
    )
    published = editing.published_files(session, course.id, exercise.slug) or {}
    return EditConflict(message, exercise.revision, compare_files(published, draft.files))


def _published(course: CourseAccess, draft: ExerciseDraftView, deadline: float) -> ImportedExercise:
    slug = draft.exercise.slug
    try:
        if time.monotonic() > deadline:
            raise Throttled("There was no time left to check it. Publish it from the editor.", 0)
        publication = publish_draft(course, slug, draft.revision)
    except BrokenExercise as broken:
        return ImportedExercise(slug, "draft", broken.problems)
    except (Throttled, Conflict) as refusal:
        return ImportedExercise(slug, "draft", (Problem(slug, str(refusal)),))
    return ImportedExercise(
        slug,
        "published",
        is_owed_a_regrade=publication.is_owed_a_regrade,
        lost_markings=publication.lost_markings,
    )
