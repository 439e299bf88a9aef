-- The touched keys' records since their last retirement by a delivery that no change can reach.
with settled as (
    {%- if settled %}
    select
        marks._key,
        max(places.place) as _place
    from {{ settled }} as marks
    inner join {{ places }} as places on marks._delivery_id = places.delivery_id
    where marks._key in (select touched._key from {{ touched }} as touched)
    group by marks._key
    {%- else %}
    select
        _key,
        -1 as _place
    from {{ touched }}
    where false
    {%- endif %}
)

select
    evidence.*,
    places.place as _place
from {{ sent }} as evidence
inner join {{ places }} as places on evidence._delivery_id = places.delivery_id
left join settled on evidence._key = settled._key
where
    evidence._key in (select touched._key from {{ touched }} as touched)
    and places.place > coalesce(settled._place, -1)
