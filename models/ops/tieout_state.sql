{{ config(
    enabled=tieout.loads_feeds() and target.type == 'duckdb',
    materialized='view', schema='ops', alias='_state',
) }}
with last_run as (
    select arg_max(run_id, happened_at) as run_id from {{ tieout.ops('_events') }}
),

load_log as materialized (
    select * from {{ tieout.input('tieout_load_log') }}
),

last_loads as (
    select
        feed,
        arg_max(run_id, finished_at) as run_id
    from load_log
    where status = 'ok'
    group by feed
),

attempts as (
    select load_log.*
    from load_log
    cross join last_run
    left join last_loads on load_log.feed = last_loads.feed
    where load_log.run_id in (last_run.run_id, last_loads.run_id)
),

amounts as (
    select
        attempts.feed,
        totals.outcome,
        totals.total_name,
        totals.currency,
        cast(sum(totals.amount) as varchar) as amount
    from attempts
    inner join {{ tieout.input('tieout_load_totals') }} as totals on attempts.delivery_id = totals.delivery_id
    where attempts.status = 'ok'
    group by all
),

publishes as (
    select * replace (cast(totals as map (varchar, map (varchar, varchar))) as totals)
    from {{ tieout.input('tieout_publish_log') }}
    qualify published_at = max(published_at) over (partition by feed)
),

items as (
    select * replace (cast(amount as varchar) as amount) from {{ tieout.input('tieout_open_items') }}
),

published as (
    select list(delivery_id order by feed, source_order) as ids
    from {{ tieout.input('tieout_deliveries') }}
    where status = 'ok'
),

loads as (
    select
        delivery_id,
        was_in_force,
        cast(json_extract(read_with, '$.corrections') as integer) as corrections
    from {{ tieout.ops('_stage_loads') }}
    where stage = 'published' and is_in_force
),

notable_loads as (
    select * from loads
    where corrections > 0 or not was_in_force
)

select
    last_run.run_id,
    published.ids as published,
    -- The linter takes a row, such as `a`, for a column.
    -- noqa: disable=RF02
    (select list(a order by a.started_at, a.file_name, a.feed) from attempts as a) as attempts,
    (select list(a order by a.feed, a.outcome, a.total_name, a.currency) from amounts as a) as amounts,
    (select list(l order by l.delivery_id) from notable_loads as l) as loads,
    (select list(p order by p.feed) from publishes as p) as publishes,
    (
        select list(i order by i.is_blocking desc, i.feed asc, i.kind asc, i.file_name asc, i.detail asc)
        from items as i
    ) as open_items
from last_run
cross join published
