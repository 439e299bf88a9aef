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

select distinct _delivery_id as delivery_id
from (
    (select * from stored except select * from marked)
    union all
    (select * from marked except select * from stored)
)
order by all
