{#- audit_<feed>: every record of the ok deliveries, with its outcome. It is tested `after` the publish. -#}
{% macro audit(name, after) -%}
{{ config(materialized='view') }}
{%- set feed = tieout.feed(name) -%}
{%- set records = tieout.input('records_' ~ name) -%}
-- depends_on: {{ tieout.input(after) }}
with loads as (
    {{ tieout.loads(feed, 'published') }} and is_in_force
),

stored as not materialized (
    select _load_id, _delivery_id, _file_name, _line, _outcome, _reasons
    from {{ records }}
    where _load_id in (select load_id from loads) and _line is not null
)

select
    _delivery_id as delivery_id,
    _file_name as file_name,
    _line as line,
    _outcome as outcome,
    split_part(_reasons, ',', 1) as reason
from stored
{%- if feed.is_snapshots %}

union all

-- A loaded record that repeats the snapshot before it is stored as a line number only.
select lines.delivery_id, lines.file_name, lines.line, 'loaded', null
from (
    select runs.delivery_id, runs.file_name, unnest(generate_series(runs.first_line, runs.last_line)) as line
    from {{ tieout.ops('_lines') }} as runs
    inner join loads on runs.delivery_id = loads.delivery_id and runs.step = loads.added_step
) as lines
anti join stored
    on lines.delivery_id = stored._delivery_id and lines.file_name = stored._file_name and lines.line = stored._line
{%- endif %}
{%- endmacro %}


{#- held_<feed>: future records that no ok delivery has caught up with. -#}
{% macro held(name) -%}
{{ config(materialized='view') }}
{%- set feed = tieout.feed(name) -%}
select {{ tieout.names(feed.columns) }}, _delivery_id, _file_name, _line
from ({{ tieout.waiting_records(feed, tieout.input('records_' ~ name)) }})
{%- endmacro %}


{% macro waiting_records(feed, records) -%}
    with loads as (
        {{ tieout.loads(feed, 'published') }} and is_in_force
    )

    select *
    from {{ records }}
    where _is_future
        and _outcome = 'held'
        and _load_id in (select load_id from loads)
        and _updated_at > (select max(end_at) from loads)
{%- endmacro %}
