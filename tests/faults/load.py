"""An LMS that keeps submitting, and repeats each request with its key until it is acknowledged."""

import itertools
import secrets
import threading
import time

import httpx

from tests.fixtures.context import RIGHT_SOURCE
from tests.fixtures.processes import PATIENCE_SECONDS, wait_until

SUBMISSIONS = "/api/v1/courses/starter/exercises/sigmoid-relu/submissions"
RIGHT = RIGHT_SOURCE.decode()
WRONG = "def solve(xs):\n    return []\n"
_MIX = [(RIGHT, "passed"), (WRONG, "failed"), (RIGHT, "passed"), ("def solve(:\n", "invalid")]
_MOST_SUBMISSIONS = 5000


class Load:
    def __init__(self, site, per_second):
        self.expected = {}  # the verdict, by the id of each acknowledged submission
        self.refusals = []
        self.padding = 0  # bytes added to each source
        self._pause = 1 / per_second
        self._stopped = threading.Event()
        self._sender = threading.Thread(target=self._keep_sending, daemon=True)
        self._failure = None
        self._client = httpx.Client(
            base_url=site.serve.url,
            headers={"Authorization": f"Bearer {site.token}"},
            timeout=PATIENCE_SECONDS,
            trust_env=False,
        )

    def __enter__(self):
        self._sender.start()
        return self

    def __exit__(self, *_exception):
        self._stopped.set()
        self._sender.join()
        self._client.close()
        if self._failure:
            raise self._failure

    def send(self, source, verdict):
        key = secrets.token_hex(8)
        body = {"student": key, "source": f"{source}# {secrets.token_hex(self.padding // 2)}\n"}
        submission_id = wait_until(lambda: self._try(body, key), "an acknowledgement")
        self.expected[submission_id] = verdict
        return submission_id

    def wait_for_more(self, count):
        enough = len(self.expected) + count
        wait_until(lambda: self._failure or len(self.expected) >= enough, "more acknowledgements")

    def _try(self, body, key):
        try:
            response = self._client.post(SUBMISSIONS, json=body, headers={"Idempotency-Key": key})
        except httpx.TransportError as error:
            self.refusals.append(type(error).__name__)
            return None
        if response.status_code == 201:
            return response.json()["id"]
        assert (response.status_code, "Retry-After" in response.headers) == (503, True), response.text
        self.refusals.append(503)
        return None

    def _keep_sending(self):
        try:
            for source, verdict in itertools.islice(itertools.cycle(_MIX), _MOST_SUBMISSIONS):
                began = time.monotonic()
                self.send(source, verdict)
                if self._stopped.wait(self._pause - (time.monotonic() - began)):
                    return
        except Exception as failure:
            self._failure = failure
