{#- rejected_<feed>: each rejected record of the ok deliveries as it was sent, and why it was refused. -#}
{% macro rejected(name) -%}
{{ config(materialized='view') }}
{%- set feed = tieout.feed(name) -%}
{%- set records = tieout.input('records_' ~ name) -%}
{%- set fixed = ['raw_text', 'reject_reason', 'reject_reasons', 'hint', 'delivery_id', 'file_name', 'line', 'is_resolved'] -%}
with loads as (
    {{ tieout.loads(feed, 'published') }} and is_in_force
),

rejects as (
    select records.*, loads.source_order as _source_order, from_json(records._cells, '["varchar"]') as _texts
    from {{ records }} as records
    inner join loads on records._load_id = loads.load_id
    where records._outcome = 'rejected'
),

clean as (
    select records._key, records._updated_at, records._sequence, loads.source_order as _source_order
    from {{ records }} as records
    inner join loads on records._load_id = loads.load_id
    where records._outcome in ('loaded', 'held') and {{ tieout.has_come(feed, 'loads') }}
)

select
    {%- for column in feed.columns %}
    _texts[{{ loop.index }}] as "{{ column.name }}{{ '_as_sent' if column.name | lower in fixed }}",
    {%- endfor %}
    coalesce(_malformed, _cells) as raw_text,
    split_part(_reasons, ',', 1) as reject_reason,
    string_split(_reasons, ',') as reject_reasons,
    case split_part(_reasons, ',', 1)
        when 'MALFORMED_ROW' then 'The record does not have as many cells as the header.'
        {%- for column in feed.columns if column.type != 'varchar' %}
        when 'INVALID_{{ column.name | upper }}' then {{ tieout.hint(feed, column, '_texts[' ~ (feed.columns.index(column) + 1) ~ ']') }}
        {%- endfor %}
    end as hint,
    _delivery_id as delivery_id,
    _file_name as file_name,
    _line as line,
    -- A record that could not be ranked gives way to a clean one from any later delivery.
    exists (
        select 1
        from clean
        where clean._key = rejects._key and case
            when rejects._is_ranked then ({{ tieout.rank_columns('clean.') }}) > ({{ tieout.rank_columns('rejects.') }})
            else clean._source_order > rejects._source_order
        end
    ) as is_resolved
from rejects
{%- endmacro %}


{#- The setting that would read an invalid cell, if there is one. -#}
{% macro hint(feed, column, cell) -%}
    {%- if column.type == 'boolean' -%}
        'A boolean is true/false, t/f, yes/no, y/n or 1/0.'
    {%- elif column.type in ('date', 'timestamp') -%}
        {{ tieout.ops('time_hint') }}({{ cell }})
    {%- else -%}
        {{ tieout.ops('number_hint') }}({{ cell }}, '{{ feed.decimal_mark }}', {{ tieout.literal(feed.currency_symbol) }})
    {%- endif -%}
{%- endmacro %}


{% macro hint_functions() %}
    create or replace macro {{ tieout.ops('number_hint') }}(cell, mark, symbol) as case
        when regexp_matches(cell, '^[(+-]?[^\d\s.,()+-]{1,4} ?[(+-]?\d|\d ?[^\d\s.,()+-]{1,4}\)?$') and (symbol = '' or not contains(cell, symbol))
            then 'If "' || regexp_extract(cell, '[^\d\s.,()+-]+') || '" is the currency, set currency_symbol to it.'
        when regexp_matches(cell, '^[^.,]*(\.\d{3})*,(\d{1,2}|\d{4,})\D*$') and mark = '.' then 'Set decimal_mark: ",".'
        when regexp_matches(cell, '^[^.,]*(,\d{3})*\.(\d{1,2}|\d{4,})\D*$') and mark = ',' then 'Set decimal_mark: ".".'
        when regexp_full_match(cell, '[+-]?[\d.,]*\d([eE][+-]?\d+)?') then 'It needs a data_type with more digits or decimal places.'
    end;

    create or replace macro {{ tieout.ops('time_hint') }}(cell) as case
        when regexp_matches(cell, '^\d{4}-\d\d-\d\d') then 'No such day or time in the feed''s timezone, or more detail than the data_type holds.'
        when regexp_matches(cell, '\d') then 'Set the column''s format to a strptime pattern, such as "%d/%m/%Y" or "%m/%d/%Y".'
    end;
{% endmacro %}
