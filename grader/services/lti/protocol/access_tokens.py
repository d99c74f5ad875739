"""Bearer tokens for a platform's services, each kept until shortly before it expires."""

import time
from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from pydantic import BaseModel, Field, ValidationError

from grader.services.core import outgoing
from grader.services.core.context import Context
from grader.services.core.outgoing import CallFailed
from grader.services.lti.protocol import keys
from grader.store.models.lti import Platform

SCORE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
LINE_ITEMS = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"

_SPARE_SECONDS = 60


class _Grant(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float = 3600


class _Held(NamedTuple):
    token: str
    until: float


_HELD: WeakKeyDictionary[Context, dict[tuple[str, ...], _Held]] = WeakKeyDictionary()


def access_token(context: Context, platform: Platform, scopes: Iterable[str]) -> str:
    """Raises `CallFailed`, with the platform's own words. Call it outside any transaction."""
    scopes = sorted(scopes)
    tokens, name = _HELD.setdefault(context, {}), _name(platform, scopes)
    held = tokens.get(name)
    if not held or held.until < time.monotonic():
        grant = _request(context, platform, scopes)
        held = tokens[name] = _Held(grant.access_token, time.monotonic() + grant.expires_in - _SPARE_SECONDS)
    return held.token


def forget(context: Context, platform: Platform, scopes: Iterable[str]) -> None:
    """Call it when the platform answers 401, so that the next try asks for a new token."""
    _HELD.get(context, {}).pop(_name(platform, sorted(scopes)), None)


def _name(platform: Platform, scopes: list[str]) -> tuple[str, ...]:
    return (platform.token_url, platform.client_id, *scopes)


def _request(context: Context, platform: Platform, scopes: list[str]) -> _Grant:
    audience = platform.token_audience or platform.token_url
    form = {
        "grant_type": "client_credentials",
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": keys.sign(
            context, {"iss": platform.client_id, "sub": platform.client_id, "aud": audience}
        ),
        "scope": " ".join(scopes),
    }
    response = outgoing.call(context.settings, "POST", platform.token_url, data=form)
    if not response.ok:
        raise CallFailed(f"The LMS gave us no access token. {response.words}")
    try:
        return _Grant.model_validate(response.json())
    except ValidationError:
        raise CallFailed("The LMS's answer holds no access token. Check its token URL.") from None
