{#- The few phrases that DuckDB and Trino do not share. All other SQL is written for both. -#}

{% macro on_trino() %}
    {{ return(target.type == 'trino') }}
{% endmacro %}


{% macro null_timestamp() -%}
    cast(null as timestamp{{ '(6)' if target.type == 'trino' }})
{%- endmacro %}


{#- Whether DuckDB works a CTE out once, or at each use. Trino always does the second. -#}
{% macro materialized(is_wanted=true) -%}
    {{ '' if target.type == 'trino' else 'materialized' if is_wanted else 'not materialized' }}
{%- endmacro %}


{#-
    The same rows, in a form that DuckDB takes to be few. It then builds a join's hash table from
    them, and not from the stored history, whose size it badly underrates behind a filter on loads.
-#}
{% macro small_side(query) -%}
    {%- if target.type == 'trino' -%}
        {{ query }}
    {%- else -%}
        select unnest(list(_few), max_depth := 2) /* the same rows, which DuckDB now takes to be few */ from ({{ query }}) as _few
    {%- endif -%}
{%- endmacro %}


{#- What to join a relation with, to get a row for each entry of its map. -#}
{% macro map_entries(map, alias) -%}
    {%- if target.type == 'trino' -%}
        unnest({{ map }}) as {{ alias }}
    {%- else -%}
        (select unnest(map_keys({{ map }})), unnest(map_values({{ map }}))) as {{ alias }}
    {%- endif -%}
{%- endmacro %}


{#- Each row of `runs` once for every `line` from its first_line to its last_line. -#}
{% macro each_line(runs) -%}
    {%- if target.type == 'trino' -%}
        {#- A sequence holds at most 10,000 numbers. -#}
        select runs.*, line
        from {{ runs }} as runs
        cross join unnest(sequence(first_line, last_line, 100000000)) as books (book)
        cross join unnest(sequence(book, least(book + 99999999, last_line), 10000)) as pages (page)
        cross join unnest(sequence(page, least(page + 9999, last_line))) as lines (line)
    {%- else -%}
        select *, unnest(generate_series(first_line, last_line)) as line from {{ runs }}
    {%- endif -%}
{%- endmacro %}


{#- The texts that are not null, with commas between. A Trino function takes at most 127 arguments. -#}
{% macro comma_separated(texts) -%}
    {%- set parts = [] -%}
    {%- for some in texts | batch(100) -%}
        {%- do parts.append("nullif(concat_ws(\n            ',',\n            " ~ some | join(',\n            ') ~ "\n        ), '')") -%}
    {%- endfor -%}
    {{ tieout.comma_separated(parts) if parts | length > 1 else parts[0] if parts else 'cast(null as varchar)' }}
{%- endmacro %}
