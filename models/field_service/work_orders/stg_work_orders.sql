-- One row per work order that this build publishes: its top-ranked record over all deliveries,
-- if that record is clean. The rejected ones are in rejected_work_orders.
{{ config(materialized='view') }}
{% set feed = tieout.feed('work_orders') %}
{% set records = tieout.input('records_work_orders') %}

with loads as (
    {{ tieout.loads(feed, 'published') }}
),

touched_keys as (
    {{ tieout.touched_keys(feed, records, 'loads') }}
),

winners as (
    {{ tieout.winners(feed, records, 'loads', keys='touched_keys') }}
)

select
    {{ tieout.names(feed.columns) }},
    _delivery_id,
    _file_name,
    _line,
    _key
from winners
