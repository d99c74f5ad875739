"""The OpenID Connect handshake: starting a login, and deciding whether to believe the launch that follows."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import httpx
from itsdangerous import BadData, SignatureExpired, URLSafeTimedSerializer
from joserfc import jws
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey
from pydantic import ValidationError
from sqlalchemy import select, update
from sqlalchemy.exc import IntegrityError

from grader.services.core import outgoing, tickets
from grader.services.core.context import Context
from grader.services.core.errors import ServiceError
from grader.services.core.json_text import parse_json
from grader.services.core.outgoing import CallFailed
from grader.services.core.text import is_line, new_token
from grader.services.lti.protocol.messages import Envelope, Launch, faulty_field
from grader.store.models.base import now
from grader.store.models.lti import Deployment, Platform

LOGIN_LIFE = timedelta(minutes=10)
CLOCK_ALLOWANCE_SECONDS = 60
KEYS_LIFE = timedelta(hours=1)
KEYS_PAUSE = timedelta(seconds=10)  # between fetches, since anyone can send a launch with a new kid
_RS256 = jws.JWSRegistry(algorithms=["RS256"], strict_check_header=False)
_MAX_CLAIM_VALUES = 10_000
_AGAIN = "Open the link in the LMS again."


class LaunchRefused(ServiceError):
    """The text tells an administrator what to mend."""


@dataclass(frozen=True)
class Login:
    url: str  # to send the browser to
    nonce: str  # for it to keep


@dataclass(frozen=True)
class Verified:
    platform: Platform
    nonce: str
    claims: dict[str, Any]


def start_login(context: Context, secret: str, asked: Mapping[str, str], launch_url: str) -> Login:
    """Stores nothing, since anyone can ask. The state is signed instead."""
    platform, nonce = _asking_platform(context, asked.get("iss", ""), asked.get("client_id")), new_token()
    if not asked.get("login_hint"):
        raise LaunchRefused(f"{platform.name} started a login with no login_hint.")
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": launch_url,
        "state": _states(secret).dumps([platform.id, nonce]),
        "nonce": nonce,
        **{hint: asked[hint] for hint in ("login_hint", "lti_message_hint") if hint in asked},
    }
    try:
        return Login(str(httpx.URL(platform.authorization_url).copy_merge_params(query)), nonce)
    except httpx.InvalidURL:
        raise LaunchRefused(f"{platform.name} started a login whose hints are too long.") from None


def verify(context: Context, secret: str, form: Mapping[str, str]) -> Verified:
    """Checks all but that this browser began the login, and uses up the nonce."""
    platform, nonce = _recall_login(context, secret, form.get("state", ""))
    try:
        if "error" in form:
            words = f"{form['error']} {form.get('error_description', '')}".strip()
            raise LaunchRefused(f"The LMS turned the login down: {_quoted(words)}.")
        claims = _signed_claims(context, platform, form.get("id_token", ""))
        _check_envelope(platform, Envelope.model_validate(claims), nonce)
        _check_launch(context, platform, Launch.model_validate(claims))
        _use_nonce(context, nonce)
    except ValidationError as error:
        raise LaunchRefused(
            f"{platform.name}: The launch has no usable {faulty_field(error)}. "
            "Grader must be opened from inside a course, by someone who is signed in to the LMS."
        ) from None
    except LaunchRefused as refusal:
        raise LaunchRefused(f"{platform.name}: {refusal}") from None
    return Verified(platform, nonce, claims)


def _states(secret: str) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(secret, salt="lti-state")


def _quoted(text: object) -> str:
    return f"\u201c{str(text)[:200]}\u201d"


def _asking_platform(context: Context, issuer: str, client_id: str | None) -> Platform:
    with context.reading() as session:
        found = session.scalars(select(Platform).filter_by(issuer=issuer)).all() if is_line(issuer) else []
    found = [each for each in found if not client_id or each.client_id == client_id]
    if len(found) > 1:
        raise LaunchRefused(f"The issuer {_quoted(issuer)} has several registrations, and sent no client id.")
    if not found:
        raise LaunchRefused(
            f"No platform is registered with the issuer {_quoted(issuer)} and the client id "
            f"{_quoted(client_id or '')}. Register it, or correct its registration."
        )
    return found[0]


def _recall_login(context: Context, secret: str, state: str) -> tuple[Platform, str]:
    try:
        platform_id, nonce = _states(secret).loads(state, max_age=LOGIN_LIFE.seconds)
    except SignatureExpired:
        raise LaunchRefused(
            f"The login began more than {LOGIN_LIFE.seconds // 60} minutes ago. {_AGAIN}"
        ) from None
    except BadData:
        raise LaunchRefused(
            "The launch follows no login of ours. Check that the LMS uses LTI 1.3, with our login URL."
        ) from None
    with context.reading() as session:
        if platform := session.get(Platform, platform_id):
            return platform, nonce
    raise LaunchRefused("The platform was removed during the login.")


def _signed_claims(context: Context, platform: Platform, id_token: str) -> Any:
    try:
        token = jws.extract_compact(id_token.encode(), registry=_RS256)
        algorithm, kid = token.protected["alg"], token.protected.get("kid")
        claims = parse_json(token.payload, _MAX_CLAIM_VALUES)
    except (JoseError, ValueError, TypeError, RecursionError):
        raise LaunchRefused("The launch has no id_token, or one that is not a JWT.") from None
    if algorithm != "RS256":
        raise LaunchRefused(f"The launch is signed with {_quoted(algorithm)}, and only RS256 is accepted.")
    keys = _keys_named(context, platform, kid)
    if not keys:
        raise LaunchRefused(f"There is no key {_quoted(kid)} at {platform.keys_url}. Check the key set URL.")
    if not any(_is_signed_by(token, key) for key in keys):
        raise LaunchRefused(f"The signature does not match the key {_quoted(kid)}. Check the key set URL.")
    return claims


def _is_signed_by(token: jws.CompactSignature, key: dict[str, Any]) -> bool:
    try:  # Some platforms leave out `alg` and `use`, so only the numbers are taken.
        return jws.validate_compact(
            token, RSAKey.import_key({"kty": "RSA", "n": key["n"], "e": key["e"]}), registry=_RS256
        )
    except (JoseError, ValueError, TypeError, KeyError):
        return False


def _keys_named(context: Context, platform: Platform, kid: object) -> list[dict[str, Any]]:
    def named(keys: str | None) -> list[dict[str, Any]]:
        return [key for key in json.loads(keys or "[]") if kid in (None, key.get("kid"))]

    held = named(platform.keys)
    if platform.keys_fetched_at and now() - platform.keys_fetched_at < (KEYS_LIFE if held else KEYS_PAUSE):
        return held
    keys = platform.keys
    try:
        keys = _fetch_keys(context, platform.keys_url)
    except CallFailed as failure:
        if not held:
            raise LaunchRefused(
                f"Its keys could not be fetched from {platform.keys_url}. {failure}"
            ) from None
    finally:
        with context.writing() as session:
            same_source = update(Platform).filter_by(id=platform.id, keys_url=platform.keys_url)
            session.execute(same_source.values(keys=keys, keys_fetched_at=now()))
    return named(keys)


def _fetch_keys(context: Context, url: str) -> str:
    response = outgoing.call(context.settings, "GET", url, seconds=5, max_bytes=2**18)
    if not response.ok:
        raise CallFailed(response.words)
    match response.json():
        case {"keys": [*keys]}:
            return json.dumps([key for key in keys if isinstance(key, dict)])
    raise CallFailed("The answer is not a key set.")


def _check_envelope(platform: Platform, envelope: Envelope, nonce: str) -> None:
    if envelope.iss != platform.issuer:
        raise LaunchRefused(
            f"The launch's issuer is {_quoted(envelope.iss)}, not {_quoted(platform.issuer)}."
        )
    audiences = [envelope.aud] if isinstance(envelope.aud, str) else envelope.aud
    party = envelope.azp or " and ".join(audiences)  # with several audiences, `azp` must say which
    if platform.client_id not in audiences or party != platform.client_id:
        named = party if party != platform.client_id else " and ".join(audiences)
        raise LaunchRefused(
            f"The launch is addressed to {_quoted(named)}, not to client id {_quoted(platform.client_id)}."
        )
    moment = now().timestamp()
    if (late := moment - envelope.exp) > CLOCK_ALLOWANCE_SECONDS:
        raise LaunchRefused(
            f"The launch expired {math.ceil(late):,} seconds ago. Check both servers' clocks."
        )
    if (early := envelope.iat - moment) > CLOCK_ALLOWANCE_SECONDS:
        raise LaunchRefused(
            f"The launch is dated {math.ceil(early):,} seconds ahead. Check both servers' clocks."
        )
    if envelope.nonce != nonce:
        raise LaunchRefused(f"The launch's nonce belongs to another login. {_AGAIN}")


def _check_launch(context: Context, platform: Platform, launch: Launch) -> None:
    with context.reading() as session:
        known = session.scalar(
            select(Deployment).filter_by(platform_id=platform.id, lms_id=launch.deployment)
        )
    if not known:
        raise LaunchRefused(
            f"The deployment id {_quoted(launch.deployment)} is not registered. "
            "If it is yours, add it to the platform's deployments."
        )
    if not launch.version.startswith("1.3."):
        raise LaunchRefused(f"The launch is of LTI version {_quoted(launch.version)}, not 1.3.")
    expected = "LtiDeepLinkingRequest" if launch.picking else "LtiResourceLinkRequest"
    if launch.message_type != expected:
        raise LaunchRefused(f"This {_quoted(launch.message_type)} message is not one that Grader can answer.")
    if launch.picking and "ltiResourceLink" not in launch.picking.accept_types:
        raise LaunchRefused(
            "This place in the LMS takes no LTI links. Add an assignment or an activity instead."
        )


def _use_nonce(context: Context, nonce: str) -> None:
    try:
        with context.writing() as session:  # It is remembered for longer than its state is accepted.
            tickets.issue(session, "nonce", True, 2 * LOGIN_LIFE, nonce)
    except IntegrityError:
        raise LaunchRefused(
            f"This launch has been used already, as happens on reloading a page. {_AGAIN}"
        ) from None
