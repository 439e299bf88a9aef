{#- For a rejected record, the setting that would read its first invalid cell, if there is one. -#}
{% macro hint(feed) -%}
    case split_part(coalesce(_unranked, _faults), ',', 1)
        when 'MALFORMED_ROW' then 'The record does not have as many cells as the header.'
        {%- for column in feed.columns if column.type != 'varchar' %}
        when 'INVALID_{{ column.name | upper }}' then {{ tieout.cell_hint(feed, column, tieout.text_of(column)) }}
        {%- endfor %}
    end
{%- endmacro %}


{% macro cell_hint(feed, column, cell) -%}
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
