-- One row per work order that this build publishes: its top-ranked record over all deliveries,
-- if that record is clean. The rejected ones are in rejected_work_orders.
{{ config(materialized='view') }}
{% set feed = tieout.feed('work_orders') %}
{% set records = tieout.input('records_work_orders') %}

with loads as (
    {{ tieout.loads(feed, 'published') }}
),

-- Work orders for which an earlier delivery may still hold the winning record.
replayed_keys as materialized (
    {{ tieout.replayed_keys(feed, records, 'loads') }}
),

evidence as not materialized (
    {{ tieout.evidence(records, 'loads', 'replayed_keys') }}
),

candidates as not materialized (
    {{ tieout.candidates(feed, 'evidence', 'loads') }}
),

winners as (
    {{ tieout.winners(feed, 'candidates') }}
)

select
    {{ tieout.names(feed.columns) }},
    _delivery_id,
    _file_name,
    _line,
    _key
from winners
