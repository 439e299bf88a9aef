-- Earlier records that a delivery may replace. One `_is_last` if no delivery since has covered its slice.
{%- if is_by_day %}
select
    earlier._key,
    strftime(earlier._slice, '%Y-%m') as _month,
    spans.delivery_id is not null as _is_last
from {{ earlier }} as earlier
left join {{ spans }} as spans
    on
        earlier._delivery_id = spans.delivery_id
        and earlier._slice between spans.first_day and spans.last_day
{%- if not (stamps or sequence) %}
-- Only with a rank of its own can a key be decided by an older record, which may lie in another slice.
where spans.delivery_id is not null
{%- endif %}
{%- else %}
select
    earlier._key,
    null::varchar as _month,
    coalesce(
        spans.age <= min(spans.age) filter (where spans.is_whole) over (partition by earlier._slice), true
    ) as _is_last
from {{ earlier }} as earlier
inner join {{ spans }} as spans on earlier._delivery_id = spans.delivery_id
where earlier._slice in (select own._slice from {{ own }} as own)
{%- endif %}
