-- Records that were future when they came, by whether they still are.
with held as (
    select
        _delivery_id,
        {%- for total in feed.totals %}
        {{ total | quoted }} as _total_{{ loop.index }},
        {%- endfor %}
        {{ currency_sql }} as _currency,
        _updated_at > {{ horizon }} as _waits
    from {{ records }}
    where _outcome = 'held' and _load_id in {{ ids }}
)

select
    _delivery_id,
    _waits,
    _currency,
    {%- for total in feed.totals %}
    sum(_total_{{ loop.index }}) as _total_{{ loop.index }},
    {%- endfor %}
    count(*) as _rows
from held
group by _delivery_id, _waits, _currency
