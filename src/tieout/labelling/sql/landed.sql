-- One branch per file. Its constants let DuckDB skip the files that a query does not want.
select
    {%- for column in columns %}
    null::varchar as {{ column.sql }},
    {%- endfor %}
    null::varchar as _delivery_id,
    null::varchar as _file_name,
    null::integer as _part,
    null::bigint as _line,
    null::bigint as _position,
    null::varchar as _malformed,
    null::timestamp as _future_after,
    null::boolean as _is_neighbour
where false
{%- for file, part, source in files %}
union all
select
    {%- for column in columns %}
    {{ column.sql }},
    {%- endfor %}
    {{ file.delivery_id | literal }} as _delivery_id,
    {{ file.name | literal }} as _file_name,
    {{ part }} as _part,
    _line,
    file_row_number as _position,
    _malformed,
    timestamp '{{ file.future_after }}' as _future_after,
    {{ file.is_neighbour | lower }} as _is_neighbour
from {{ source }}
{%- endfor %}
