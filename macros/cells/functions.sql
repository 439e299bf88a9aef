{#-
    DuckDB functions that read a cell's text exactly or give null. A bare try_cast would round
    12.345, read 1_000, accept `infinity` and drop an offset, so the text is checked first.
-#}
{% macro create_functions() %}
    {{ tieout.number_functions() }}
    {{ tieout.time_functions() }}
    {{ tieout.hint_functions() }}

    create or replace macro {{ tieout.ops('read_boolean') }}(cell) as case
        when lower(cell) in ('true', 't', 'yes', 'y', '1') then true
        when lower(cell) in ('false', 'f', 'no', 'n', '0') then false
    end;

    -- One value of a key or a hash. The length keeps ('a-', 'b') apart from ('a', '-b').
    create or replace macro {{ tieout.ops('piece') }}(value) as
        coalesce(length(cast(value as varchar)) || ':' || cast(value as varchar), '-');
{% endmacro %}
