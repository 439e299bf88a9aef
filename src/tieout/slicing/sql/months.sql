select
    _month as slice_month,
    count(distinct _key) as key_count
from {{ counted }}
where _is_last
group by all
order by all
