-- The files' text. The constants of a branch let DuckDB skip the files that a query does not want.
select
    {%- for column in apart %}
    null::varchar as {{ column.sql }},
    {%- endfor %}
    {%- if is_packed %}
    null::blob as _packed,
    {%- endif %}
    null::varchar as _delivery_id,
    null::varchar as _file_name,
    null::integer as _part,
    null::bigint as _line,
    null::bigint as _position,
    null::varchar as _malformed,
    null::timestamp as _future_after,
    null::varchar as _slot,
    null::boolean as _is_neighbour,
    null::boolean as _is_anchor
where false
{%- for branch in branches %}
union all
select
    {%- for column in apart %}
    {{ column.sql }},
    {%- endfor %}
    {%- if is_packed %}
    _packed,
    {%- endif %}
    {{ branch.delivery_id }} as _delivery_id,
    {{ branch.name }} as _file_name,
    {{ branch.part }}::integer as _part,
    _line,
    file_row_number as _position,
    _malformed,
    {{ branch.future_after }}::timestamp as _future_after,
    {{ branch.slot }} as _slot,
    {{ branch.is_neighbour }}::boolean as _is_neighbour,
    {{ branch.is_anchor }}::boolean as _is_anchor
from read_parquet([{{ branch.paths }}], hive_partitioning = false)
{%- endfor %}
