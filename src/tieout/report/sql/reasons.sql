select
    _reason,
    _currency,
    {%- for total in feed.totals %}
    sum({{ total | quoted }}) as _total_{{ loop.index }},
    {%- endfor %}
    count(*) as _rows,
    -- The last load and line, as one number.
    max(cast(_load_id as bigint) * {{ most.lines_in_a_file }} + _line) as _last_place
from (
    {{ evidence }}
) as rejects
group by _reason, _currency
