from datetime import UTC, datetime, timedelta

import pytest
from bs4 import BeautifulSoup

from grader.web.shared.charts.time_chart import running_totals_svg

START = datetime(2030, 3, 30, 9, 7, tzinfo=UTC)  # The clocks in Paris change that night.


@pytest.mark.parametrize(
    ("span", "ticks"),
    [
        (timedelta(0), ["10:07", "10:08", "10:09"]),
        (timedelta(hours=20), ["12:00", "18:00", "31 Mar", "06:00"]),
        (timedelta(days=10), ["2 Apr", "5 Apr", "8 Apr"]),
    ],
)
def test_ticks_are_round_on_the_courses_clocks_and_totals_run_from_none_to_all(span, ticks):
    svg = running_totals_svg("Solved", {"In": [START, START + span], "Out": []}, "Europe/Paris")
    chart = BeautifulSoup(svg, "html.parser")
    assert [text.string for text in chart.select(".chart-area text")] == ticks
    rows = [[cell.string for cell in row.select("td")] for row in chart.select("tr")[1:]]
    assert (rows[0], rows[-1]) == (["0", "0"], ["2", "0"])
