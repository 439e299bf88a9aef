{{ config(enabled=tieout.loads_feeds(), materialized='view', schema='ops', alias='load_totals') }}
-- depends_on: {{ tieout.input('tieout_feeds') }}
with counts as (
    select counts.*
    from {{ tieout.ops('_counts') }} as counts
    inner join {{ tieout.ops('_stage_loads') }} as loads
        on counts.delivery_id = loads.delivery_id and counts.step = loads.added_step
    where loads.stage = 'published' and loads.is_in_force
)

select
    totals.feed,
    totals.delivery_id,
    totals.total_name,
    totals.outcome,
    totals.amount,
    all_records.records - totals.records as unknown_amounts
from counts as totals
inner join counts as all_records
    on totals.delivery_id = all_records.delivery_id and totals.outcome = all_records.outcome
where totals.total_name is not null and all_records.total_name is null
