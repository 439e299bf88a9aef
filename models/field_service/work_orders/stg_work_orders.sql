-- One row per work order that this build publishes: its top-ranked record, if that one is clean.
-- The pre-hook sets the batch: the deliveries that have landed and are not yet in the fact.
-- depends_on: {{ tieout.after_landing('work_orders') }}
{{ config(materialized='view', pre_hook="{{ tieout.stage_batch('work_orders') }}") }}

with records as (
    select * from {{ tieout.landed('records_work_orders') }}
),

loads as (
    select * from {{ tieout.landed('loads') }}
    where feed = 'work_orders' and stage = 'staged' and is_in_force
),

-- Work orders that an older record may still decide, as after a late or a discarded delivery.
replayed as (
    select _key from {{ tieout.contested('work_orders') }}
    where _is_replayed
),

evidence as (
    select
        records.*,
        loads.source_order
    from records
    inner join loads on records._load_id = loads.load_id
    where not loads.was_in_force or records._key in (select replayed._key from replayed)
),

-- A rejected record competes too, so that a bad correction does not leave the old amount standing.
-- One that is dated after its delivery waits until a later delivery has passed that time.
candidates as (
    select * from evidence
    where
        _is_ranked
        and _outcome not in ('duplicate', 'superseded')
        and (not _is_future or updated_at <= (select max(loads.end_at) from loads))
),

ranked as (
    select
        *,
        row_number() over (
            partition by work_order_id
            order by updated_at desc, ingest_id desc, source_order desc
        ) as place
    from candidates
)

select
    ingest_id,
    work_order_id,
    service_date,
    customer_id,
    technician_id,
    status,
    revenue,
    direct_cost,
    updated_at,
    _delivery_id,
    _file_name,
    _line,
    _key
from ranked
where place = 1 and _outcome in ('loaded', 'held') and not _is_deleted
