{#- rejected_<feed>: each rejected record of the ok deliveries as it was sent, and why it was refused. -#}
{% macro rejected(name) -%}
{{ config(materialized='tieout_view') }}
{%- set feed = tieout.feed(name) -%}
{%- set records = tieout.input('records_' ~ name) -%}
{%- set fixed = ['raw_text', 'reject_reason', 'reject_reasons', 'hint', 'delivery_id', 'file_name', 'line', 'is_resolved'] -%}
with loads as (
    {{ tieout.loads(feed, 'published') }} and is_in_force
),

rejects as (
    select records.*, loads.source_order as _source_order
    from {{ records }} as records
    inner join loads on records._load_id = loads.load_id
    where records._outcome = 'rejected'
),

clean as (
    select records._key, records._updated_at, records._sequence, loads.source_order as _source_order
    from {{ records }} as records
    inner join loads on records._load_id = loads.load_id
    where records._outcome in ('loaded', 'held') and {{ tieout.has_come(feed) }}
)

select
    {%- for column in feed.columns %}
    {{ tieout.json_item('_cells', loop.index) }} as "{{ column.name }}{{ '_as_sent' if column.name | lower in fixed }}",
    {%- endfor %}
    coalesce(_malformed, _cells) as raw_text,
    split_part(_reasons, ',', 1) as reject_reason,
    split(_reasons, ',') as reject_reasons,
    _hint as hint,
    _delivery_id as delivery_id,
    _file_name as file_name,
    _line as line,
    -- A record that could not be ranked gives way to a clean one from any later delivery.
    exists (
        select 1
        from clean
        where clean._key = rejects._key and case
            when rejects._is_ranked then ({{ tieout.rank_columns(feed, 'clean.') }}) > ({{ tieout.rank_columns(feed, 'rejects.') }})
            else clean._source_order > rejects._source_order
        end
    ) as is_resolved
from rejects
{%- endmacro %}
