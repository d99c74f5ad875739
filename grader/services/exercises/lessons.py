"""An exercise's teaching material. What is not yet open to the actor never leaves this module."""

from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError

from grader.engine.model.exercise import BuiltExercise
from grader.engine.model.lesson import Lab, Question, WorkedSolution
from grader.services.access.rights import Actor
from grader.services.core.context import Context
from grader.services.core.errors import Forbidden, Invalid, NotFound
from grader.services.core.times import to_the_minute
from grader.services.exercises import exercise_facts
from grader.services.exercises.availability import is_staff
from grader.services.exercises.exercises import ExerciseAccess, find_exercise
from grader.store.models import Course
from grader.store.models.base import now
from grader.store.models.courses import HintOpening


@dataclass(frozen=True)
class QuestionView:
    question: str
    choices: tuple[str, ...]


@dataclass(frozen=True)
class QuizFeedback:
    chosen: int
    right: bool
    explanation: str | None  # it gives the answer away, so it comes with the right choice


@dataclass(frozen=True)
class LessonView:
    """Prose is Markdown."""

    slug: str
    title: str
    statement: str
    starter: str
    examples: list[exercise_facts.Example]
    rules: list[str]
    glossary: dict[str, str]
    lab: Lab | None
    quiz: list[QuestionView]
    hints: tuple[str, ...]  # those that the actor has opened
    hint_count: int
    has_solution: bool
    solution_shut: str | None  # why the actor may not see it


def get_lesson(context: Context, actor: Actor, course: str, slug: str) -> LessonView:
    exercise = _find(context, actor, course, slug)
    built = context.built_exercise(exercise.version_id)
    opened, shut = _hints_opened(context, actor, exercise), _why_solution_is_closed(context, exercise)
    return lesson_view(slug, built, hints_opened=opened, solution_shut=shut)


def lesson_view(
    slug: str, built: BuiltExercise, *, hints_opened: int, solution_shut: str | None
) -> LessonView:
    lesson = built.lesson
    return LessonView(
        slug=slug,
        title=built.title,
        statement=built.statement,
        starter=built.starter,
        examples=exercise_facts.examples(built),
        rules=exercise_facts.rules(built),
        glossary=lesson.glossary,
        lab=lesson.lab,
        quiz=[QuestionView(entry.question, entry.choices) for entry in lesson.quiz],
        hints=lesson.hints[:hints_opened],
        hint_count=len(lesson.hints),
        has_solution=lesson.solution is not None,
        solution_shut=solution_shut,
    )


def get_lab(context: Context, actor: Actor, course: str, slug: str) -> Lab | None:
    return context.built_exercise(_find(context, actor, course, slug).version_id).lesson.lab


def open_hint(context: Context, actor: Actor, course: str, slug: str, number: int) -> None:
    """Hints count from 1. Naming the hint makes a double click open only one."""
    exercise = _find(context, actor, course, slug)
    if actor.user_id is None:
        raise Forbidden("Only a person can open a hint.")
    if not 1 <= number <= len(context.built_exercise(exercise.version_id).lesson.hints):
        raise NotFound("There is no such hint.")
    if number > _hints_opened(context, actor, exercise) + 1:
        raise Invalid("hint", "Hints open one at a time, in order.")
    with suppress(IntegrityError), context.writing() as session:  # The first opening stands.
        session.add(HintOpening(user_id=actor.user_id, exercise_id=exercise.id, number=number))


def get_solution(context: Context, actor: Actor, course: str, slug: str) -> WorkedSolution:
    exercise = _find(context, actor, course, slug)
    if reason := _why_solution_is_closed(context, exercise):
        raise Forbidden(reason)
    if not (solution := context.built_exercise(exercise.version_id).lesson.solution):
        raise NotFound("This exercise has no worked solution.")
    return solution


def check_quiz(
    context: Context, actor: Actor, course: str, slug: str, choices: dict[int, int]
) -> dict[int, QuizFeedback]:
    """By the index of each question that was answered. Nothing is recorded."""
    quiz = context.built_exercise(_find(context, actor, course, slug).version_id).lesson.quiz
    return quiz_feedback(quiz, choices)


def quiz_feedback(quiz: tuple[Question, ...], choices: dict[int, int]) -> dict[int, QuizFeedback]:
    feedback = {}
    for index, question in enumerate(quiz):
        if index in choices:
            right = choices[index] == question.answer
            feedback[index] = QuizFeedback(choices[index], right, question.explanation if right else None)
    return feedback


def _why_solution_is_closed(context: Context, exercise: ExerciseAccess) -> str | None:
    with context.reading() as session:
        solutions = session.scalars(select(Course.solutions).filter_by(id=exercise.course_id)).one()
    if is_staff(exercise.rights) or solutions == "always":
        return None
    if solutions == "never":
        return "This course does not show worked solutions."
    deadlines = exercise.deadlines
    if deadlines.closes_at is None:
        return "The worked solution opens once this exercise has closed. It has no close date yet."
    if deadlines.is_closed(now()):
        return None
    return f"The worked solution opens after {to_the_minute(deadlines.closes_at, deadlines.time_zone)}."


def _find(context: Context, actor: Actor, course: str, slug: str) -> ExerciseAccess:
    with context.reading() as session:
        return find_exercise(session, actor, course, slug)


def _hints_opened(context: Context, actor: Actor, exercise: ExerciseAccess) -> int:
    opened = select(func.count()).select_from(HintOpening)
    with context.reading() as session:
        return session.scalars(opened.filter_by(user_id=actor.user_id, exercise_id=exercise.id)).one()
