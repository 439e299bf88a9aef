{{ config(materialized='tieout_view', schema='ops', alias='open_items') }}
-- Every feed waits for this view, so any selection that loads a feed builds the other logs too.
-- depends_on: {{ tieout.input('tieout_load_log') }}
-- depends_on: {{ tieout.input('tieout_load_totals') }}
-- depends_on: {{ tieout.input('tieout_publish_log') }}
-- depends_on: {{ tieout.input('tieout_windows') }}
with deliveries as (
    select
        delivery_id,
        file_name,
        status,
        start_at,
        arrived_at,
        max(case when status = 'ok' then start_at end) over (partition by feed) as newest_start
    from {{ tieout.input('tieout_deliveries') }}
),

-- A finding about an ok delivery is listed until the feed is a week further on.
findings as (
    select distinct
        findings.feed,
        findings.kind,
        findings.is_blocking,
        findings.delivery_id,
        deliveries.file_name,
        findings.records,
        findings.amount,
        concat_ws(' ', deliveries.file_name, findings.detail) as detail,
        findings.next_command
    from {{ tieout.ops('_findings') }} as findings
    left join deliveries on findings.delivery_id = deliveries.delivery_id
    where
        findings.is_blocking
        or findings.delivery_id is null
        or (
            deliveries.status = 'ok'
            and if(findings.kind = 'CHANGED_REDELIVERY', deliveries.arrived_at, deliveries.start_at)
            >= deliveries.newest_start - interval '7' day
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

-- A failure stays open until the feed is published again.
failures as (
    select
        feed,
        case
            when message like '%The control %' or message like '%, configured to fail%' then 'CONTROL_FAILED'
            else 'LOAD_FAILED'
        end as kind,
        true as is_blocking,
        null as delivery_id,
        null as file_name,
        null as records,
        null as amount,
        message as detail,
        coalesce(
            nullif(regexp_extract(message, '(?:dbt build|tieout run) --[^\n]*'), ''), 'tieout run'
        ) as next_command
    from endings
    where recency = 1 and event = 'failed'
)

select * from findings
union all
select * from failures
