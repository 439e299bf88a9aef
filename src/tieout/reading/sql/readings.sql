-- Each distinct cell of a column, as each of its formats reads it.
with cells as (
    select
        {{ column }} as cell,
        min(_line) as first_line
    from {{ records_file }}
    where not contains({{ column }}, {{ settled }})
    group by all
),

readings as (
    select
        {%- for reading in readings %}
        ({{ reading }})::varchar as reading_{{ loop.index }},
        {%- endfor %}
        cell,
        first_line
    from cells
)

select
    *,
    list_unique([{% for reading in readings %}reading_{{ loop.index }}, {% endfor %}null]) > 1 as is_in_doubt
from readings
