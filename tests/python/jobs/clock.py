"""Sets the clocks that tieout and dbt's freshness check read to SIMULATED_NOW, and lets them run."""

import os
from datetime import UTC, datetime


def travel():
    import dbt.context.base as contexts
    from dbt.adapters.base import BaseAdapter

    from tieout.archive import source_date

    shift = datetime.fromisoformat(os.environ["SIMULATED_NOW"]) - datetime.now(UTC)

    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + shift

    def freshness(*arguments, **options):
        response, found = real_freshness(*arguments, **options)
        return response, found | {"age": found["age"] + shift.total_seconds()}

    real_freshness = BaseAdapter.calculate_freshness_from_custom_sql
    modules = contexts.get_datetime_module_context() | {"datetime": Shifted}
    source_date.datetime = Shifted
    contexts.get_datetime_module_context = lambda: modules
    BaseAdapter.calculate_freshness_from_custom_sql = freshness
