"""The tables. Change them together with a migration; a test checks that the two agree."""

import importlib
import pkgutil

from grader.store.models.base import Base
from grader.store.models.courses import Course, Enrolment, Exercise, ExerciseVersion, Role
from grader.store.models.credentials import ApiToken, Secret, SetupLink, SignIn, SignInTry, User
from grader.store.models.metrics import ResultTally
from grader.store.models.submissions import Job, Result, Submission

# Foreign keys name their tables, so all must be known before any is used.
for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

__all__ = [
    "ApiToken",
    "Base",
    "Course",
    "Enrolment",
    "Exercise",
    "ExerciseVersion",
    "Job",
    "Result",
    "ResultTally",
    "Role",
    "Secret",
    "SetupLink",
    "SignIn",
    "SignInTry",
    "Submission",
    "User",
]
