"""What a load balancer and Prometheus ask for."""

import hmac
from collections.abc import Iterator
from itertools import accumulate

from flask import Blueprint, Response, request
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from werkzeug.exceptions import ServiceUnavailable

from grader.api.framework.requests import authenticate, caller
from grader.handlers import OUTAGE_RETRY_SECONDS, current_context
from grader.services.access.rights import require_admin
from grader.services.core.errors import CannotStart
from grader.services.core.text import digest
from grader.services.ops import metrics, startup

blueprint = Blueprint("monitoring", __name__)


@blueprint.get("/healthz")
def healthz() -> dict[str, str]:
    """It asks nothing of the database, whose outage no restart of this server would mend."""
    return {"status": "ok"}


@blueprint.get("/readyz")
def readyz() -> dict[str, str]:
    """Redis and the workers are left out, since submissions are taken without them."""
    if current_context().wakeups.closed:
        raise ServiceUnavailable("This server is stopping.", retry_after=OUTAGE_RETRY_SECONDS)
    if not _schema_is_ours():
        raise ServiceUnavailable("The database is from another release.", retry_after=OUTAGE_RETRY_SECONDS)
    return {"status": "ready"}


def _schema_is_ours() -> bool:
    try:
        return startup.schema_is_current(current_context())
    except CannotStart:  # Its text says where the database is, and anyone may ask this.
        return False


@blueprint.get("/metrics")
def scrape() -> Response:
    if not _has_metrics_token():
        authenticate()
        require_admin(caller())
    return Response(generate_latest(_FromDatabase()), mimetype="text/plain; version=0.0.4")


def _has_metrics_token() -> bool:
    expected, sent = current_context().settings.metrics_token, request.authorization
    return bool(
        expected and sent and sent.token and hmac.compare_digest(digest(sent.token), digest(expected))
    )


class _FromDatabase(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _queue_metrics()
        yield from _result_metrics()


def _queue_metrics() -> Iterator[Metric]:
    depth = GaugeMetricFamily("grader_queue_depth", "Jobs that wait for a grader.", labels=["lane"])
    running = GaugeMetricFamily("grader_queue_running", "Jobs that are being graded.", labels=["lane"])
    age = GaugeMetricFamily("grader_queue_age_seconds", "Age of the oldest unfinished job.", labels=["lane"])
    for name, lane in metrics.lanes(current_context()).items():
        depth.add_metric([name], lane.waiting)
        running.add_metric([name], lane.running)
        age.add_metric([name], lane.oldest_seconds)
    yield from (depth, running, age)


def _result_metrics() -> Iterator[Metric]:
    totals = metrics.result_totals(current_context())
    verdicts = CounterMetricFamily("grader_verdicts", "Submissions' first results.", labels=["verdict"])
    for verdict, count in totals.verdicts.items():
        verdicts.add_metric([verdict], count)
    yield verdicts
    bounds = [*map(str, metrics.BUCKET_SECONDS), "+Inf"]
    yield HistogramMetricFamily(
        "grader_grading_seconds",
        "Time from a submission's receipt to its first result.",
        buckets=list(zip(bounds, accumulate(totals.buckets), strict=True)),
        sum_value=totals.seconds,
    )
