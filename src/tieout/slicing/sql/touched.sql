-- The keys whose retirements may be other than those stored.
select distinct _key
from (
    {%- for source in sources %}
    select _key from {{ source }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
)
where _key is not null
