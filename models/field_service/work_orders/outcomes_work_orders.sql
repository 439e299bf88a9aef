-- One row per record of this build's deliveries. Each is labelled, and none is filtered out.
-- Other feeds get this same query from one call to tieout.outcomes.
{% set feed = tieout.outcomes_config('work_orders') %}

with landed as (
    {{ tieout.records_in_play(feed, tieout.input('landed_work_orders')) }}
),

-- Text becomes its declared type only if it fits exactly.
parsed as (
    {{ tieout.parse_cells(feed) }}
),

-- The declared rules: a missing customer, negative revenue, a test order.
checked as {{ tieout.materialized() }} (
    {{ tieout.apply_rules(feed, 'parsed') }}
),

-- Of a work order's records the latest wins, and exact copies are duplicates.
ranked as (
    {{ tieout.rank_rivals(feed, 'checked') }}
)

select
    {{ tieout.record_columns(feed) }},
    {{ tieout.outcome() }} as _outcome
from checked
left join ranked using (_delivery_id, _file_name, _line)
