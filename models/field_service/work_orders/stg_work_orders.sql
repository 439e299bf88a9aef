-- One row per work order that this build publishes: its top-ranked record over all deliveries,
-- if that record is clean. The rejected ones are in rejected_work_orders.
{% set feed = tieout.staged_config('work_orders') %}

with loads as (
    {{ tieout.loads(feed, 'published:next') }}
),

-- The new records, and the older ones of work orders that an earlier delivery may still decide.
evidence as {{ tieout.materialized(false) }} (
    {{ tieout.evidence(feed, tieout.input('records_work_orders')) }}
),

-- Copies and superseded records are out of the running, and a future one waits for its time.
candidates as {{ tieout.materialized(false) }} (
    {{ tieout.candidates(feed) }}
),

-- Most work orders have one candidate. The contested ones are ranked.
deciding as (
    {{ tieout.deciding(feed, tieout.contested(feed)) }}
)

select
    {{ tieout.names(feed.columns) }},
    _delivery_id,
    _file_name,
    _line,
    _key
from deciding
where {{ tieout.is_clean() }}
