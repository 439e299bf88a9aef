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

select {{ tieout.names(feed.columns) }}, _delivery_id, _file_name, _line, _key
from winners
{%- endif %}
{%- endmacro %}


{#- The keys for which a new load has a record that counts. -#}
{% macro arriving_keys(feed, records, loads) -%}
    select _key
    from {{ records }}
    where _load_id in (select load_id from {{ loads }} where is_in_force and not was_in_force)
        and {{ tieout.can_decide(feed) }}
        and {{ tieout.has_come(feed, loads) }}
{%- endmacro %}
