{{ config(enabled=tieout.loads_feeds(), materialized='view', schema='ops', alias='load_totals') }}
-- depends_on: {{ tieout.input('tieout_feeds') }}
select
    counts.feed,
    counts.delivery_id,
    counts.total_name,
    counts.currency,
    counts.outcome,
    counts.amount,
    counts.unknown_amounts
from {{ tieout.ops('_counts') }} as counts
inner join {{ tieout.ops('_stage_loads') }} as loads
    on counts.delivery_id = loads.delivery_id and counts.step = loads.added_step
where loads.stage = 'published' and loads.is_in_force and counts.total_name is not null
