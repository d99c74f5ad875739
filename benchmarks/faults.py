"""Inject each fault under load, with real leases, and fail unless every submission gets its one result.

Run from the repository's root: python -m benchmarks.faults [--mode MODE]
"""

import argparse
import os
import sys

from tests.faults.site import MODES, running_site
from tests.faults.trials import FAULTS, run_trial

TARGET_SECONDS = 30


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mode", choices=MODES, help="both by default")
    chosen = parser.parse_args().mode
    slowest = 0.0
    for mode in [chosen] if chosen else MODES:
        print(f"\n{f'{mode}, load {os.getloadavg()[0]:.1f}':40}submissions  seconds to recover")
        with running_site(mode, small_disk=True) as site:
            for fault in FAULTS[mode]:
                count, seconds = run_trial(site, fault, quick=False)
                print(f"{fault.__name__.replace('_', ' '):40}{count:11}{seconds:20.1f}", flush=True)
                slowest = max(slowest, seconds)
    met = slowest <= TARGET_SECONDS
    print(f"\nTarget, recovery within {TARGET_SECONDS} s: {'met' if met else 'missed'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
