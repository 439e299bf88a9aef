"""The server does the report's sums, in its own SQL."""

from report.ledger import FEEDS, tell
from report.pages import Report, timeless


def test_currencies_a_zone_a_bridge_and_breaks_read_the_same(twins_of):
    expected, found = (Report(tell(project)) for project in twins_of(**FEEDS))
    assert found.verdict == expected.verdict
    assert "Published 6 10,000.00 JPY 126.00 USD" in found.text("periods-t")
    assert timeless(found.feeds) == timeless(expected.feeds)
