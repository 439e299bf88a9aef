{#- audit_<feed>: every record of the ok deliveries, with its outcome. It is tested `after` the publish. -#}
{% macro audit(name, after) -%}
{{ config(materialized='tieout_view') }}
{%- set feed = tieout.feed(name) -%}
{%- set records = tieout.input('records_' ~ name) -%}
-- depends_on: {{ tieout.input(after) }}
with loads as (
    {{ tieout.loads(feed, 'published') }} and is_in_force
),

stored as {{ tieout.materialized(false) }} (
    select _load_id, _delivery_id, _file_name, _line, _outcome, _reasons
    from {{ records }}
    where _load_id in (select load_id from loads) and _line is not null
)
{%- if feed.is_snapshots %},

line_runs as (
    select runs.delivery_id, runs.file_name, runs.first_line, runs.last_line
    from {{ tieout.ops('_lines') }} as runs
    inner join loads on runs.delivery_id = loads.delivery_id and runs.step = loads.added_step
)
{%- endif %}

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
from ({{ tieout.each_line('line_runs') }}) as lines
left join stored
    on lines.delivery_id = stored._delivery_id and lines.file_name = stored._file_name and lines.line = stored._line
where stored._line is null
{%- endif %}
{%- endmacro %}


{#- held_<feed>: future records that no ok delivery has caught up with. -#}
{% macro held(name) -%}
{{ config(materialized='tieout_view') }}
{%- set feed = tieout.feed(name) -%}
select {{ tieout.names(feed.columns) }}, _delivery_id, _file_name, _line
from ({{ tieout.waiting_records(feed, tieout.input('records_' ~ name)) }})
{%- endmacro %}


{% macro waiting_records(feed, records, stage='published') -%}
    with loads as (
        {{ tieout.loads(feed, stage) }} and is_in_force
    )

    select *
    from {{ records }}
    where _is_future
        and _outcome = 'held'
        and _load_id in (select load_id from loads)
        and _updated_at > (select max(end_at) from loads)
{%- endmacro %}
