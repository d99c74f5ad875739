"""The addresses that an LMS calls. None of them takes a form token or an existing sign-in as proof."""

from flask import current_app, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.handlers import current_context, site_url
from grader.services.core.context import Context
from grader.services.lti.lti_platforms import record_refusal
from grader.services.lti.protocol import keys, launching, registering, verifying
from grader.services.lti.protocol.messages import Launch
from grader.services.lti.protocol.registering import Addresses
from grader.services.lti.protocol.verifying import LaunchRefused
from grader.web.shared import framing, lms_sign_ins
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages("handshake", __name__, url_prefix="/lti")

_MAX_LOGINS = 20  # under way at once, each with a cookie


def addresses() -> Addresses:
    return Addresses(
        *(site_url(url_for(f"pages.handshake.{view}")) for view in ("login", "launch", "key_set"))
    )


@blueprint.errorhandler(LaunchRefused)
def refuse(refusal: LaunchRefused) -> ResponseReturnValue:
    record_refusal(current_context(), str(refusal))
    return render_template("lti/refused.html", reason=str(refusal)), 400


@blueprint.get("/keys")
def key_set(context: Context) -> ResponseReturnValue:
    return keys.key_set(context)


@blueprint.route("/login", methods=["GET", "POST"])
def login(context: Context) -> ResponseReturnValue:
    began = verifying.start_login(context, _secret(), request.values, addresses().launch)
    for nonce in list(framing.cookies("login-"))[:-_MAX_LOGINS]:
        framing.drop_cookie(f"login-{nonce}")
    framing.set_cookie(f"login-{began.nonce}", "1", verifying.LOGIN_LIFE)
    return redirect(began.url, 303)


@blueprint.post("/launch")
def launch(context: Context) -> ResponseReturnValue:
    verified = verifying.verify(context, _secret(), request.form)
    if verified.nonce in framing.cookies("login-"):
        framing.drop_cookie(f"login-{verified.nonce}")
        return _land(launching.complete(context, verified.platform.id, verified.claims))
    if request.headers.get("Sec-Fetch-Dest") == "document":
        raise LaunchRefused(
            f"{verified.platform.name}: This browser did not begin the login, or keeps no cookies. "
            f"Check that the LMS's login URL is {addresses().login}, and that the browser allows cookies."
        )
    # Only a registered platform can show this page, and only a press on it completes the launch.
    page = render_template(
        "lti/window.html",
        token=launching.hold(context, verified),
        launch=Launch.model_validate(verified.claims),
    )
    return page, {"Referrer-Policy": "same-origin"}  # or the form's Origin would be "null"


@blueprint.post("/window")
def window(context: Context) -> ResponseReturnValue:
    if request.headers.get("Origin") != site_url():
        raise LaunchRefused(
            f"A new window was asked for by a page that is not at {site_url()}. Check GRADER_BASE_URL."
        )
    return _land(launching.complete_held(context, request.form.get("token", "")))


@blueprint.get("/register/<token>")
def register(context: Context, token: str) -> str:
    g.invited_origins = registering.invited_origins(context, token)
    configuration, bearer = (
        request.args.get("openid_configuration", ""),
        request.args.get("registration_token"),
    )
    return render_template(
        "lti/registered.html",
        platform=registering.register(context, token, configuration, bearer, addresses()),
    )


def _land(result: launching.LaunchResult) -> ResponseReturnValue:
    lms_sign_ins.begin(result.sign_in)
    course = result.sign_in.course
    if result.picking:
        return redirect_to("pages.lms.pick_page", course=course, token=result.picking)
    return redirect_to("pages.lms.open_link", course=course, activity=result.activity)


def _secret() -> str:
    return str(current_app.config["SECRET_KEY"])
