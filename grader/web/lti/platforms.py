"""The administrator's pages for learning platforms."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.handlers import context, site_url
from grader.services.access.rights import require_admin
from grader.services.lti import lti_platforms
from grader.services.lti.lti_platforms import Registration
from grader.services.lti.protocol import keys
from grader.web.lti.handshake import addresses
from grader.web.shared.errors import on_error
from grader.web.shared.visitor import user

blueprint = Blueprint("platforms", __name__, url_prefix="/admin/platforms")

_LINES = ("name", "issuer", "client_id", "authorization_url", "token_url", "keys_url")


@blueprint.get("")
def platforms_page(link: str | None = None) -> str:
    return render_template(
        "lti/platforms.html",
        platforms=lti_platforms.list_platforms(context(), user()),
        refusals=lti_platforms.list_refusals(context(), user()),
        keys=keys.list_keys(context(), user()),
        ours=addresses(),
        link=link,
    )


@blueprint.post("/link")
@on_error(platforms_page)
def new_link() -> str:
    name = request.form.get("name", "")
    token = lti_platforms.new_registration_token(context(), user(), name=name, origins=_words("origins"))
    return platforms_page(site_url(url_for("pages.handshake.register", token=token)))


@blueprint.post("/keys")
@on_error(platforms_page)
def rotate() -> ResponseReturnValue:
    keys.rotate(context(), user())
    return _done("A new key is published. It starts to sign in an hour.")


@blueprint.get("/new")
def new_page() -> str:
    require_admin(user())
    return render_template("lti/platform.html", platform=None, ours=addresses())


@blueprint.post("/new")
@on_error(new_page)
def add() -> ResponseReturnValue:
    lti_platforms.add_platform(context(), user(), _registration())
    return _done("The platform is registered.")


@blueprint.get("/<int:platform_id>")
def platform_page(platform_id: int) -> str:
    platform = lti_platforms.get_platform(context(), user(), platform_id)
    return render_template("lti/platform.html", platform=platform, ours=addresses())


@blueprint.post("/<int:platform_id>")
@on_error(platform_page)
def change(platform_id: int) -> ResponseReturnValue:
    lti_platforms.change_platform(context(), user(), platform_id, _registration())
    return _done("The platform is saved.")


@blueprint.post("/<int:platform_id>/remove")
@on_error(platform_page)
def remove(platform_id: int) -> ResponseReturnValue:
    confirmation = request.form.get("confirmation", "")
    lti_platforms.remove_platform(context(), user(), platform_id, confirmation=confirmation)
    return _done("The platform is removed. Its courses and their marks are kept.")


def _registration() -> Registration:
    return Registration(
        **{name: request.form.get(name, "") for name in _LINES},
        origins=_words("origins"),
        deployments=_words("deployments"),
        token_audience=request.form.get("token_audience"),
        trusts_sis_ids=request.form.get("trusts_sis_ids") == "True",
    )


def _words(field: str) -> tuple[str, ...]:
    return tuple(request.form.get(field, "").replace(",", " ").split())


def _done(notice: str) -> ResponseReturnValue:
    flash(notice)
    return redirect(url_for(".platforms_page"), 303)
