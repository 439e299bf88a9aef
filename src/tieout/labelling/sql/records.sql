-- The rows to store: all records of a delivery, unless it is a snapshot that repeats another.
select
    outcomes.*,
    loads.load_id as _load_id
from {{ outcomes }} as outcomes
inner join {{ loads }} as loads on outcomes._delivery_id = loads.delivery_id
where loads.repeats is null
{%- if is_compared %}
union all
select * from {{ differences }}
{%- endif %}
