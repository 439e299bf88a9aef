{{ config(materialized='table') }}

with work_orders as (
    select * from {{ ref('fct_work_orders') }}
),

technicians as (
    select * from {{ ref('dim_technicians') }}
),

last_load as (
    select
        run_id,
        published_at
    from {{ ref('tieout_publish_log') }}
    where feed = 'work_orders'
    order by published_at desc
    limit 1
),

-- The inner join loses no money: an unmatched work order points at the Unknown member.
months as (
    select
        cast(date_trunc('month', work_orders.service_date) as date) as service_month,
        coalesce(technicians.region, 'Unknown') as region,
        count(*) as work_orders,
        cast(sum(work_orders.revenue) as decimal(38, 2)) as revenue,
        cast(sum(work_orders.direct_cost) as decimal(38, 2)) as direct_cost
    from work_orders
    inner join technicians on work_orders.technicians_key = technicians.technicians_key
    group by
        cast(date_trunc('month', work_orders.service_date) as date),
        coalesce(technicians.region, 'Unknown')
)

select
    months.service_month,
    months.region,
    months.work_orders,
    months.revenue,
    months.direct_cost,
    cast(months.revenue - months.direct_cost as decimal(38, 2)) as margin,
    last_load.run_id as load_run_id,
    last_load.published_at as load_published_at
from months
left join last_load on true
