"""Clients for the rush. They use `http.client`, which leaves the most CPU to the server."""

import json
import re
from http.client import HTTPConnection, HTTPResponse
from urllib.parse import urlencode

from grader.server.app import create_app
from grader.services.access.rights import Actor
from grader.services.accounts import accounts
from grader.store.models import Course, Enrolment, User
from tests.faults.load import SUBMISSIONS
from tests.faults.site import Site

EXERCISE = "/courses/starter/exercises/sigmoid-relu"
_PENDING = re.compile(r'data-pending="([^"]+)" data-pause="(\d+)"')
_HIDDEN_FIELD = re.compile(r'<input type="hidden" name="(csrf_token|key)" value="([^"]*)"')


class Client:
    """Keeps its connection open, as browsers do. `submit` and `look` give the pause, or 0 for a verdict."""

    def __init__(self, site: Site, headers: dict[str, str]) -> None:
        self.connection = HTTPConnection("127.0.0.1", site.serve.port, timeout=60)
        self.headers = headers
        self.address = ""  # of the result

    def request(self, method: str, path: str, body: str = "", expect: int = 200) -> tuple[HTTPResponse, str]:
        self.connection.request(method, path, body.encode() or None, self.headers)
        response = self.connection.getresponse()
        text = response.read().decode()
        if response.status != expect:
            raise RuntimeError(f"{method} {path} gave {response.status}")
        return response, text


class Lms(Client):
    def __init__(self, site: Site, student: str) -> None:
        super().__init__(site, {"Authorization": f"Bearer {site.token}", "Content-Type": "application/json"})
        self.student = student
        self.headers["Idempotency-Key"] = student

    def submit(self, source: str) -> int:
        body = json.dumps({"student": self.student, "source": source})
        response, _ = self.request("POST", f"{SUBMISSIONS}?wait=2", body, expect=201)
        self.address = response.headers["Location"]
        return int(response.getheader("Retry-After", 0))

    def look(self) -> int:
        return int(self.request("GET", f"{self.address}?wait=2")[0].getheader("Retry-After", 0))


class Browser(Client):
    """Has the lesson open, and makes the requests that its script does."""

    def __init__(self, site: Site, cookie: str) -> None:
        super().__init__(site, {"Cookie": cookie, "Content-Type": "application/x-www-form-urlencoded"})
        response, page = self.request("GET", EXERCISE)
        self.headers["Cookie"] = response.getheader("Set-Cookie", cookie).partition(";")[0]
        self.form = dict(_HIDDEN_FIELD.findall(page))
        self.connection.close()

    def submit(self, source: str) -> int:
        self.headers["X-Fragment"] = "1"
        return self._pause(self.request("POST", EXERCISE, urlencode(self.form | {"source": source}))[1])

    def look(self) -> int:
        return self._pause(self.request("GET", self.address)[1])

    def _pause(self, fragment: str) -> int:
        if not (pending := _PENDING.search(fragment)):
            return 0
        self.address = pending[1]
        return int(pending[2])


def signed_in_browsers(site: Site, count: int) -> list[Browser]:
    """Sessions are made directly, since hashing a thousand passwords would take minutes."""
    users = [User(name=f"Student {number}") for number in range(count)]
    with site.context.writing() as session:
        session.add_all(users)
        course = session.query(Course).one()
        session.add_all(Enrolment(course_id=course.id, user_id=user.id, role="student") for user in users)
    app = create_app(site.context)
    signer = app.session_interface.get_signing_serializer(app)
    tokens = [accounts.start_session(site.context, Actor(u.name, False, user_id=u.id)) for u in users]
    return [
        Browser(site, f"{app.config['SESSION_COOKIE_NAME']}={signer.dumps({'token': t})}") for t in tokens
    ]
