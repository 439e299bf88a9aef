-- For each slice in which a touched key has lain, the deliveries that are whole for it.
with slices as (
    select distinct _slice from {{ history }}
)

select distinct
    slices._slice,
    places.delivery_id,
    places.place
from slices
{% if is_by_day -%}
inner join {{ spans }} as spans on slices._slice between spans.first_day and spans.last_day
inner join {{ places }} as places on spans.delivery_id = places.delivery_id
{%- else -%}
inner join {{ own }} as own on slices._slice = own._slice
inner join {{ places }} as places on own._delivery_id = places.delivery_id
{%- endif %}
