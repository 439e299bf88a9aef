-- One row per technician and instant at which another record comes into force, for this build's batch.
-- The pre-hook sets the batch: the deliveries that have landed and are not yet in the snapshot.
-- depends_on: {{ tieout.after_landing('technicians') }}
{{ config(materialized='view', pre_hook="{{ tieout.stage_batch('technicians') }}") }}

with records as (
    select * from {{ tieout.landed('records_technicians') }}
),

loads as (
    select * from {{ tieout.landed('loads') }}
    where feed = 'technicians' and stage = 'staged' and is_in_force
),

-- Technicians whose older records may matter again, as after a late or a discarded delivery.
replayed as (
    select _key from {{ tieout.contested('technicians') }}
    where _is_replayed
),

evidence as (
    select
        records.*,
        loads.source_order,
        loads.start_at
    from records
    inner join loads on records._load_id = loads.load_id
    where not loads.was_in_force or records._key in (select replayed._key from replayed)
),

-- A rejected record opens no version. One that is dated after its delivery waits for its time.
candidates as (
    select
        *,
        rank() over (partition by technician_id, since order by source_order) > 1 as _is_restated
    from evidence
    where
        _outcome in ('loaded', 'held')
        and (not _is_future or _updated_at <= (select max(loads.end_at) from loads))
),

-- A change that repeats an earlier delivery's `since` never rewrites the past: it starts with its delivery.
timed as (
    select
        *,
        case when _is_restated then greatest(_updated_at, start_at) else _updated_at end as _version_time
    from candidates
),

-- A record comes into force only if its time comes before that of every record that outranks it.
ranked as (
    select
        *,
        min(_version_time) over (
            partition by technician_id
            order by since desc, source_order desc
            rows between unbounded preceding and 1 preceding
        ) as outranked_from
    from timed
)

select
    technician_id,
    region,
    since,
    _delivery_id,
    _file_name,
    _line,
    _key,
    _version_time,
    _is_deleted,
    _is_restated
from ranked
where _version_time < coalesce(outranked_from, {{ tieout.open_end() }})
