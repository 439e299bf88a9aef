{{ config(enabled=tieout.loads_feeds(), materialized='view', schema='ops', alias='deliveries') }}
-- depends_on: {{ tieout.input('tieout_feeds') }}
with published as (
    select delivery_id
    from {{ tieout.ops('_stage_loads') }}
    where stage = 'published' and is_in_force
)

select
    feed,
    delivery_id,
    file_name,
    source_date,
    arrived_at,
    sha256,
    bytes,
    -- A delivery is ok while its records are in the table, and not before.
    case
        when delivery_id in (select published.delivery_id from published) then 'ok'
        when status is null or status = 'ok' then 'failed'
        else status
    end as status,
    reason,
    detail,
    line_count,
    row_count,
    distinct_keys,
    totals,
    first_business_date,
    last_business_date,
    guards,
    decision,
    decided_by,
    decided_at,
    decision_reason,
    source_order,
    start_at,
    archived_as
from {{ tieout.ops('_deliveries') }}
