select
    _delivery_id,
    _file_name,
    _line,
    _reason,
    _hint,
    _currency,
    {%- for total in feed.totals %}
    {{ total | quoted }} as _total_{{ loop.index }},
    {%- endfor %}
    length(coalesce(_malformed, _cells)) > {{ most.record_length }} as _is_long,
    case when length(_cells) <= {{ most.record_length }} then _cells end as _cells,
    substr(_malformed, 1, {{ most.record_length }}) as _malformed
from (
    {{ evidence }}
) as rejects
order by _load_id desc, _file_name asc, _line asc
limit {{ most.sheet_rows }}
