{{ config(enabled=tieout.loads_feeds(), materialized='view', schema='ops', alias='load_log') }}
with events as (
    select * from {{ tieout.ops('_events') }}
),

runs as (
    select
        feed,
        run_id,
        min(happened_at) as started_at,
        max(happened_at) as finished_at,
        max(message) filter (where event = 'failed') as failure,
        bool_or(event = 'begun') as has_begun,
        -- A build that was killed never wrote its ending.
        bool_or(event = 'failed') or not bool_or(event in ('landed', 'published', 'ended')) as has_failed
    from events
    group by feed, run_id
),

attempts as (
    select
        feed,
        run_id,
        delivery_id,
        {{ tieout.last_by('event', 'happened_at', "event <> 'started'") }} as result,
        {{ tieout.last_by('message', 'happened_at', "event <> 'started' and message <> ''") }} as reason,
        max(step) as step,
        max(happened_at) filter (where event <> 'started') as finished_at
    from events
    where delivery_id is not null
    group by feed, run_id, delivery_id
),

-- A run gets a row of its own when no attempt at a delivery shows how it went.
bare_runs as (
    select
        runs.feed,
        runs.run_id
    from runs
    left join attempts on runs.feed = attempts.feed and runs.run_id = attempts.run_id
    group by runs.feed, runs.run_id, runs.has_failed, runs.has_begun
    having
        (runs.has_begun and count(attempts.delivery_id) = 0)
        or (runs.has_failed and count(attempts.delivery_id) = count(attempts.result))
),

entries as (
    select
        feed,
        run_id,
        delivery_id,
        result,
        reason,
        step,
        finished_at,
        max(case when result = 'ok' then finished_at end) over (partition by delivery_id) as last_loaded_at
    from attempts
    union all
    select
        feed,
        run_id,
        null as delivery_id,
        null as result,
        null as reason,
        null as step,
        null as finished_at,
        null as last_loaded_at
    from bare_runs
),

counts as (
    select
        delivery_id,
        {%- for outcome in tieout.outcome_names() %}
        sum(records) filter (where outcome = '{{ outcome }}') as rows_{{ outcome }},
        {%- endfor %}
        step
    from {{ tieout.ops('_counts') }}
    where total_name is null
    group by delivery_id, step
)

select
    entries.feed,
    entries.delivery_id,
    deliveries.file_name,
    case
        when entries.result = 'ok' and deliveries.status <> 'ok' then deliveries.status
        when entries.result = 'ok' and entries.finished_at < entries.last_loaded_at then 'reloaded'
        when entries.result is not null then entries.result
        when runs.has_failed then 'failed'
        when entries.delivery_id is null then 'nothing_new'
        else 'pending'
    end as status,
    case
        when entries.result is not null then entries.reason
        when runs.has_failed then coalesce(runs.failure, 'The build stopped before it finished.')
    end as reason,
    case when counts.step is null then 0 else deliveries.row_count end as rows_in,
    {%- for outcome in tieout.outcome_names() %}
    cast(coalesce(counts.rows_{{ outcome }}, 0) as bigint) as rows_{{ outcome }},
    {%- endfor %}
    runs.started_at,
    coalesce(entries.finished_at, runs.finished_at) as finished_at,
    entries.run_id
from entries
inner join runs on entries.feed = runs.feed and entries.run_id = runs.run_id
left join {{ tieout.input('tieout_deliveries') }} as deliveries
    on entries.delivery_id = deliveries.delivery_id
left join counts on entries.delivery_id = counts.delivery_id and entries.step = counts.step
