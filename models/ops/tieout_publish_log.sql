{{ config(enabled=tieout.loads_feeds(), materialized='view', schema='ops', alias='publish_log') }}
-- depends_on: {{ tieout.input('tieout_feeds') }}
select
    feed,
    published_at,
    rows_before,
    rows_inserted,
    rows_updated,
    rows_unchanged,
    rows_removed,
    rows_after,
    totals,
    controls_checked,
    run_id
from {{ tieout.ops('_publishes') }}
where planned_on is null
