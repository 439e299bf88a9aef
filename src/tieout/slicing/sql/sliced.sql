-- Records that have a key, stored or just labelled, each with the slice that it lies in, if any.
select
    *,
    {{ slice }} as _slice
from (
    select {{ needed }} from {{ outcomes }}
    where {{ '_delivery_id in ' ~ ids if ids else 'false' }} and {{ condition }}
    {%- if stored %}
    union all
    select * from {{ stored }}
    {%- endif %}
)
where _key is not null
