"""The quick form of benchmarks/faults.py."""

import pytest

from tests.faults.site import running_site
from tests.faults.trials import FAULTS, freeze_the_graders_past_their_leases, run_trial


@pytest.fixture(scope="class")
def site(request):
    with running_site(request.cls.mode, small_disk=True) as site:
        yield site


def survive(site, fault):
    try:
        run_trial(site, fault, quick=True)
    finally:
        print(site.logs)  # pytest shows this only beside a failure


class TestEmbedded:
    mode = "embedded"

    # A frozen process may hold SQLite's lock, so its leases can only be waited out.
    @pytest.mark.parametrize("fault", [f for f in FAULTS[mode] if f != freeze_the_graders_past_their_leases])
    def test_each_acknowledged_submission_gets_its_one_result(self, site, fault):
        survive(site, fault)


class TestScaled:
    mode = "scaled"

    @pytest.mark.parametrize("fault", FAULTS[mode])
    def test_each_acknowledged_submission_gets_its_one_result(self, site, fault):
        survive(site, fault)
