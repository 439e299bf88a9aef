-- The touched keys' records since their last retirement by a delivery that no change can reach.
with settled as (
    {%- if settled %}
    select
        stored._key,
        max(places.place) as _place
    from {{ settled }} as stored
    inner join {{ places }} as places on stored._delivery_id = places.delivery_id
    where stored._key in (select touched._key from {{ touched }} as touched)
    group by stored._key
    {%- else %}
    select
        _key,
        -1 as _place
    from {{ touched }}
    limit 0
    {%- endif %}
)

select
    evidence.*,
    places.place as _place
from {{ evidence }} as evidence
inner join {{ places }} as places on evidence._delivery_id = places.delivery_id
left join settled on evidence._key = settled._key
where
    evidence._key in (select touched._key from {{ touched }} as touched)
    and places.place > coalesce(settled._place, -1)
