-- The row of each key whose top-ranked record is clean.
with deciding as (
    select * from ({{ evidence }})
    where _has_come and _is_ranked and _outcome not in ('duplicate', 'superseded')
    qualify row_number() over (
        partition by _key order by _spell desc, _updated_at desc, _sequence desc, _source_order desc
    ) = 1
)

select
    _key,
    {%- for total in totals.values() %}
    {{ total.sql }} as _total_{{ loop.index }},
    {%- endfor %}
    {{ currency.sql if currency else 'null::varchar' }} as _currency,
    0 as _version,
    row({{ columns | join(', ', 'sql') }}) as _shown
from deciding
where _outcome in ('loaded', 'held') and not _is_deleted
