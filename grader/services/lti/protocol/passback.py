"""Posting a score to an LMS's gradebook, and reading what its answer means."""

import json
from typing import Any
from urllib.parse import urlsplit

from grader.services.core import outgoing
from grader.services.core.context import Context
from grader.services.core.outgoing import HttpResponse
from grader.services.lti.protocol.access_tokens import SCORE, access_token, forget
from grader.services.outbox.delivery_queue import DeliveryResult, unreachable
from grader.services.outbox.lms_scores import LmsScore

MEDIA_TYPE = "application/vnd.ims.lis.v1.score+json"
_CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
_NO_ATTEMPTS = (
    "The score arrived, but the student has no attempts left in Canvas, so it refused the submission's time "
    "and may judge lateness wrongly. Allow unlimited attempts in Canvas, then retry."
)


def send_score(context: Context, score: LmsScore) -> DeliveryResult:
    response = _post(context, score, score.is_new_attempt)
    if response.status == 401:  # the token was revoked before its time
        forget(context, score.platform, [SCORE])
        response = _post(context, score, score.is_new_attempt)
    if response.status == 422 and "allowed attempts" in response.words:
        return _send_without_attempt(context, score)
    return _result(response)


def _send_without_attempt(context: Context, score: LmsScore) -> DeliveryResult:
    """Canvas's own limit on attempts must not cost a student the score."""
    response = _post(context, score, is_new_attempt=False)
    if not response.ok:
        return _result(response)
    if score.is_on_time_either_way:
        return DeliveryResult("delivered", response.words, kept_its_time=True)
    return DeliveryResult("refused", _NO_ATTEMPTS)


def _post(context: Context, score: LmsScore, is_new_attempt: bool) -> HttpResponse:
    # Moodle's line items have a query, which stays at the end.
    item = urlsplit(score.line_item_url)
    url = item._replace(path=f"{item.path.rstrip('/')}/scores", fragment="").geturl()
    token = access_token(context, score.platform, [SCORE])
    headers = {"Authorization": f"Bearer {token}", "Content-Type": MEDIA_TYPE}
    content = json.dumps(_body(score, is_new_attempt)).encode()
    return outgoing.call(context.settings, "POST", url, headers=headers, content=content, max_bytes=4096)


def _body(score: LmsScore, is_new_attempt: bool) -> dict[str, Any]:
    body: dict[str, Any] = {
        "userId": score.user,
        "timestamp": score.timestamp.isoformat(timespec="milliseconds"),
        "scoreMaximum": score.maximum,
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded",  # anything else can clear the grade
        _CANVAS_SUBMISSION: {"new_submission": is_new_attempt},
    }
    if score.given is not None:
        body["scoreGiven"] = score.given
    if score.submitted_at:
        body["submission"] = {"submittedAt": score.submitted_at.isoformat(timespec="milliseconds")}
    return body


def _result(response: HttpResponse) -> DeliveryResult:
    status, said = response.status, response.words.lower()
    if response.ok:
        return DeliveryResult("delivered", response.words)
    # Moodle answers so while one column or grade is locked. The course's other scores must not wait for it.
    if status == 500:
        return DeliveryResult("later", f"{response.words} (Moodle answers so while a grade is locked.)")
    # Older versions of Canvas throttle with a 403.
    if status in (401, 408, 429) or status > 500 or (status == 403 and "rate limit exceeded" in said):
        return unreachable(response)
    # The LMS holds a later timestamp, which ours will pass, or the assignment is yet to be published.
    if status == 409 or (status == 400 and "timestamp" in said) or (status == 422 and "unpublished" in said):
        return DeliveryResult("later", response.words)
    return DeliveryResult("refused", response.words)
