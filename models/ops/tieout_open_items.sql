{{ config(enabled=tieout.loads_feeds(), materialized='view', schema='ops', alias='open_items') }}
-- Every feed waits for this view, so any selection that loads a feed builds the other logs too.
-- depends_on: {{ tieout.input('tieout_load_log') }}
-- depends_on: {{ tieout.input('tieout_load_totals') }}
-- depends_on: {{ tieout.input('tieout_publish_log') }}
-- depends_on: {{ tieout.input('tieout_windows') }}
-- depends_on: {{ tieout.input('tieout_corrections') }}
with loads as (
    select
        delivery_id,
        source_order,
        feed,
        max(start_at) over (partition by feed) as newest_start,
        -- How far the feed had come when this delivery was loaded, however old its own date.
        max(start_at) over (partition by feed order by added_step) as reached
    from {{ tieout.ops('_stage_loads') }}
    where stage = 'published' and is_in_force
),

-- A finding about an ok delivery is listed until the feed is a week further on than it was then.
ages as (
    select
        delivery_id,
        reached >= newest_start - interval '7' day as is_recent,
        max(reached) over (partition by feed order by source_order)
        >= newest_start - interval '7' day as follows_recent
    from loads
),

findings as (
    select distinct
        findings.feed,
        findings.kind,
        findings.is_blocking,
        findings.delivery_id,
        deliveries.file_name,
        findings.records,
        findings.amount,
        findings.currency,
        concat_ws(' ', deliveries.file_name, findings.detail) as detail,
        findings.next_command
    from {{ tieout.ops('_findings') }} as findings
    left join {{ tieout.input('tieout_deliveries') }} as deliveries
        on findings.delivery_id = deliveries.delivery_id
    left join ages on findings.delivery_id = ages.delivery_id
    where
        findings.kind <> 'LOAD_FAILED' and (
            findings.is_blocking
            or findings.delivery_id is null
            or ages.is_recent
            -- A late file can turn the rows of a later one into restatements.
            or (findings.kind = 'RESTATED_WITHOUT_TIMESTAMP' and ages.follows_recent)
            -- These losses stand, and each publish counts them again.
            or findings.kind in ('WITHDRAWN_FACT', 'REJECTED_RECORDS')
        )
),

endings as (
    select
        feed,
        event,
        message,
        row_number() over (partition by feed order by happened_at desc) as recency
    from {{ tieout.ops('_events') }}
    where
        event in ('failed', 'published')
        and feed in (select schedule.feed from {{ tieout.ops('_schedule') }} as schedule)
),

-- A failure stays open until the feed is published again, and one of landing until it lands again.
faults as (
    select
        feed,
        {{ tieout.last_by('message', 'is_of_landing') }} as message
    from (
        select
            feed,
            message,
            false as is_of_landing
        from endings
        where recency = 1 and event = 'failed'
        union all
        select
            feed,
            detail as message,
            true as is_of_landing
        from {{ tieout.ops('_findings') }}
        where kind = 'LOAD_FAILED'
    ) as both_kinds
    group by feed
),

failures as (
    select
        feed,
        case when {{ tieout.is_of_a_control() }} then 'CONTROL_FAILED' else 'LOAD_FAILED' end as kind,
        true as is_blocking,
        null as delivery_id,
        null as file_name,
        cast(null as bigint) as records,
        cast(null as decimal(38, 10)) as amount,
        cast(null as varchar) as currency,
        message as detail,
        -- A message may quote a sender's text, so only plain words at the end of a line are a command.
        {%- set command = '(?s).*(?:un|with): ((?:dbt build|tieout run) --[\\w +.-]+)(?:\\n|$)' %}
        coalesce(
            {{ tieout.matched('message', command) }},
            {{ tieout.matched('message', '[Rr]un: (tieout init)') }} || ' && tieout run',
            {{ tieout.matched('message', '[Rr]un: (tieout upgrade)') }},
            'tieout run'
        ) as next_command
    from faults
),

-- The message of an event of no feed starts with a node's id.
failed_nodes as (
    select {{ tieout.last_by('message', 'happened_at') }} as message
    from {{ tieout.ops('_events') }}
    where feed is null
    group by split_part(message, ': ', 1)
    having {{ tieout.last_by('event', 'happened_at') }} = 'failed'
),

items as (
    select * from findings
    union all
    select * from failures
    union all
    select
        null as feed,
        'RUN_FAILED' as kind,
        true as is_blocking,
        null as delivery_id,
        null as file_name,
        null as records,
        null as amount,
        null as currency,
        message as detail,
        'tieout run' as next_command
    from failed_nodes
)

select
    feed,
    kind,
    is_blocking,
    delivery_id,
    file_name,
    records,
    amount,
    currency,
    detail,
    {{ tieout.for_target('next_command') }} as next_command
from items
