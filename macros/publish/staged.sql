{#- stg_<feed>: the clean, deduplicated records that this build publishes. -#}
{% macro staged(name) -%}
{{ config(materialized='view') }}
{%- set feed = tieout.feed(name) -%}
{%- set records = tieout.input('records_' ~ name) -%}
{%- if feed.is_history -%}
{{ tieout.staged_versions(feed, records) }}
{%- else -%}
with loads as (
    {{ tieout.loads(feed, 'published') }}
),

touched_keys as (
    {{ tieout.touched_keys(feed, records, 'loads') }}
),

winners as (
    {{ tieout.winners(feed, records, 'loads', keys='touched_keys') }}
)

select {{ tieout.names(feed.columns) }}, _delivery_id, _file_name, _line, _key
from winners
{%- endif %}
{%- endmacro %}


{#- A fact's keys whose evidence has changed: a load came or went, or a future record came due. -#}
{% macro touched_keys(feed, records, loads) -%}
    select _key
    from {{ records }}
    where _load_id in (select load_id from {{ loads }} where is_in_force <> was_in_force) and {{ tieout.can_decide(feed) }}
    {%- if feed.updated_at and not feed.is_snapshots %}
    union all
    {{ tieout.matured_keys(records, loads) }}
    {%- endif %}
{%- endmacro %}
