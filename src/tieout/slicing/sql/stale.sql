-- The standing deliveries whose stored markers are not those that were found.
with stored as (
    select
        {%- for column in kept %}
        {{ column }},
        {%- endfor %}
        _key,
        _reasons is not null as _is_row,
        _delivery_id
    from {{ stored }}
    where _outcome = 'retired' and _key in (select touched._key from {{ touched }} as touched)
),

marked as (
    select * exclude (_place) from {{ markers }}
    where _delivery_id in {{ ids }}
)

select distinct _delivery_id as delivery_id  -- noqa: AM01
from (
    select * from stored
    union all
    select * from marked
) as markers
group by
    {%- for column in kept %}
    {{ column }},
    {%- endfor %}
    _delivery_id,
    _key,
    _is_row
having count(*) = 1
order by delivery_id
