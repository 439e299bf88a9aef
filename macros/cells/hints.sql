{#- For a rejected record, the setting that would read its first invalid cell, if there is one. -#}
{% macro hint(feed) -%}
    {%- set reason = "split_part(coalesce(_unranked, _faults), ',', 1)" -%}
    {%- set kinds = {} -%}
    {%- for column in feed.columns if column.type != 'varchar' -%}
        {%- set kind = {'boolean': 'boolean', 'date': 'time', 'timestamp': 'time'}.get(column.type, 'number') -%}
        {%- do kinds.setdefault(kind, []).append("when 'INVALID_" ~ column.name | upper ~ "' then " ~ tieout.text_of(column)) -%}
    {%- endfor -%}
    coalesce(
        case when {{ reason }} = 'MALFORMED_ROW' then 'The record does not have as many cells as the header.' end,
        {%- for kind, choices in kinds.items() %}
        {%- set cell = 'case ' ~ reason ~ ' ' ~ choices | join(' ') ~ ' end' %}
        {% if kind == 'boolean' -%}
            case when {{ cell }} is not null then 'A boolean is true/false, t/f, yes/no, y/n or 1/0.' end
        {%- elif kind == 'time' -%}
            {{ tieout.time_hint(cell) }}
        {%- else -%}
            {{ tieout.number_hint(cell, tieout.literal(feed.decimal_mark), tieout.literal(feed.currency_symbol)) }}
        {%- endif %},
        {%- endfor %}
        cast(null as varchar)
    )
{%- endmacro %}


{% macro number_hint(cell, mark, symbol, define=false) -%}
    {% call(cell) tieout.stored('number_hint', [cell, mark, symbol], define) -%}
    {%- set other = '[^0-9 \\t\\n\\f\\r.,()+-]' -%}
    case
        when {{ tieout.matches(cell, '^[(+-]?' ~ other ~ '{1,4} ?[(+-]?\\d|\\d ?' ~ other ~ '{1,4}\\)?\\z') }}
            and ({{ symbol }} = '' or strpos({{ cell }}, {{ symbol }}) = 0)
            then 'If "' || regexp_extract({{ cell }}, '{{ other }}+') || '" is the currency, set currency_symbol to it.'
        when {{ tieout.matches(cell, '^[^.,]*(\\.\\d{3})*,(\\d{1,2}|\\d{4,})\\D*\\z') }} and {{ mark }} = '.' then 'Set decimal_mark: ",".'
        when {{ tieout.matches(cell, '^[^.,]*(,\\d{3})*\\.(\\d{1,2}|\\d{4,})\\D*\\z') }} and {{ mark }} = ',' then 'Set decimal_mark: ".".'
        when {{ tieout.matches(cell, '^[+-]?[0-9.,]*\\d([eE][+-]?\\d+)?\\z') }} then 'It needs a data_type with more digits or decimal places.'
    end
    {%- endcall %}
{%- endmacro %}


{% macro time_hint(cell, define=false) -%}
    {% call(cell) tieout.stored('time_hint', [cell], define) -%}
    case
        when {{ tieout.matches(cell, '^\\d{4}-\\d\\d-\\d\\d') }} then 'No such day or time in the feed''s timezone, or more detail than the data_type holds.'
        when {{ tieout.matches(cell, '\\d') }} then 'Set the column''s format to a strptime pattern, such as "%d/%m/%Y" or "%m/%d/%Y".'
    end
    {%- endcall %}
{%- endmacro %}
