{#- Each declared column of `landed` in its type, with the text beside it where the two can differ. -#}
{% macro parse_cells(feed) -%}
    {%- set values, landed = tieout.read_cells(feed) -%}
    select
        {%- for column in feed.columns %}
        {{ values[column.name] }} as {{ column.sql }},
        {%- endfor %}
        {%- for column in feed.columns if column.type != 'varchar' or column.fold %}
        landed.{{ column.sql }} as {{ tieout.text_of(column) }},
        {%- endfor %}
        {{ tieout.read_key(feed) }} as _key,
        _delivery_id, _file_name, _line, _malformed, _future_after
    from {{ landed }}
{%- endmacro %}


{% macro text_of(column) -%}
    {{ column.sql if column.type == 'varchar' and not column.fold else '"_text_' ~ column.name ~ '"' }}
{%- endmacro %}


{% macro is_invalid(column) -%}
    {{ column.sql }} is null and {{ tieout.text_of(column) }} is not null
{%- endmacro %}
