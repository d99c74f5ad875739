"""The administrator's pages for learning platforms."""

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.handlers import site_url
from grader.services.access.rights import Actor, require_admin
from grader.services.core.context import Context
from grader.services.lti import lti_platforms
from grader.services.lti.lti_platforms import Registration
from grader.services.lti.protocol import keys
from grader.web.lti.handshake import addresses
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages("platforms", __name__, url_prefix="/admin/platforms")

_LINES = ("name", "issuer", "client_id", "authorization_url", "token_url", "keys_url")


@blueprint.get("")
def platforms_page(context: Context, actor: Actor, link: str | None = None) -> str:
    return render_template(
        "lti/platforms.html",
        platforms=lti_platforms.list_platforms(context, actor),
        refusals=lti_platforms.list_refusals(context, actor),
        keys=keys.list_keys(context, actor),
        ours=addresses(),
        link=link,
    )


@blueprint.post("/link", on_error=platforms_page)
def new_link(context: Context, actor: Actor) -> str:
    name = request.form.get("name", "")
    token = lti_platforms.new_registration_token(context, actor, name=name, origins=_words("origins"))
    return platforms_page(context, actor, site_url(url_for("pages.handshake.register", token=token)))


@blueprint.post("/keys", on_error=platforms_page)
def rotate(context: Context, actor: Actor) -> ResponseReturnValue:
    keys.rotate(context, actor)
    return redirect_to(".platforms_page", "A new key is published. It starts to sign in an hour.")


@blueprint.get("/new")
def new_page(actor: Actor) -> str:
    require_admin(actor)
    return render_template("lti/platform.html", platform=None, ours=addresses())


@blueprint.post("/new", on_error=new_page)
def add(context: Context, actor: Actor) -> ResponseReturnValue:
    lti_platforms.add_platform(context, actor, _registration())
    return redirect_to(".platforms_page", "The platform is registered.")


@blueprint.get("/<int:platform_id>")
def platform_page(context: Context, actor: Actor, platform_id: int) -> str:
    platform = lti_platforms.get_platform(context, actor, platform_id)
    return render_template("lti/platform.html", platform=platform, ours=addresses())


@blueprint.post("/<int:platform_id>", on_error=platform_page)
def change(context: Context, actor: Actor, platform_id: int) -> ResponseReturnValue:
    lti_platforms.change_platform(context, actor, platform_id, _registration())
    return redirect_to(".platforms_page", "The platform is saved.")


@blueprint.post("/<int:platform_id>/remove", on_error=platform_page)
def remove(context: Context, actor: Actor, platform_id: int) -> ResponseReturnValue:
    confirmation = request.form.get("confirmation", "")
    lti_platforms.remove_platform(context, actor, platform_id, confirmation=confirmation)
    return redirect_to(".platforms_page", "The platform is removed. Its courses and their marks are kept.")


def _registration() -> Registration:
    return Registration(
        **{name: request.form.get(name, "") for name in _LINES},
        origins=_words("origins"),
        deployments=_words("deployments"),
        token_audience=request.form.get("token_audience"),
        trusts_sis_ids=request.form.get("trusts_sis_ids") == "True",
        admits_administrators=request.form.get("admits_administrators") == "True",
    )


def _words(field: str) -> tuple[str, ...]:
    return tuple(request.form.get(field, "").replace(",", " ").split())
