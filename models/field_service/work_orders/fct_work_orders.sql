-- One row per live work order, with its technician as of the day of the job.
-- Staging holds only this build's batch. The strategy runs the controls on the table as it would be,
-- and then merges by key, which also removes a work order whose top-ranked record is not clean.
{{ config(
    materialized='incremental',
    unique_key='_key',
    incremental_strategy='tieout_merge',
    on_schema_change='ignore',
    pre_hook="{{ tieout.before_publish('work_orders') }}",
    post_hook="{{ tieout.after_publish('work_orders') }}",
    **tieout.table_config()
) }}

with work_orders as (
    select
        *,
        {{ tieout.just_before("cast(service_date as timestamp(6)) + interval '1' day") }} as end_of_day
    from {{ tieout.input('stg_work_orders') }}
),

technicians as (
    select * from {{ tieout.input('dim_technicians') }}
),

known_technicians as (
    select technician_id from technicians
    where version_number = 1
)

select
    work_orders.ingest_id,
    work_orders.work_order_id,
    work_orders.service_date,
    work_orders.customer_id,
    work_orders.technician_id,
    work_orders.status,
    work_orders.revenue,
    work_orders.direct_cost,
    work_orders.updated_at,
    coalesce(technicians.technicians_key, {{ tieout.unknown_member() }}) as technicians_key,
    case
        when technicians.technician_id is not null then 'matched'
        when known_technicians.technician_id is not null then 'no_version'
        else 'unknown_key'
    end as technicians_match,
    work_orders._delivery_id,
    work_orders._file_name,
    work_orders._line,
    work_orders._key
from work_orders
left join technicians
    on
        work_orders.technician_id = technicians.technician_id
        and work_orders.end_of_day >= technicians.effective_from
        and work_orders.end_of_day < technicians.effective_to
left join known_technicians on work_orders.technician_id = known_technicians.technician_id
