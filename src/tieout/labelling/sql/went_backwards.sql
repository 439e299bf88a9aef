with newest as (
    select
        _delivery_id,
        _key,
        max(_updated_at) as _updated_at
    from {{ outcomes }}
    where _is_ranked and not _is_future
    group by all
)

select
    'TIMESTAMP_WENT_BACKWARDS' as kind,
    loads.delivery_id,
    count(*) as records,
    null::decimal(38, 10) as amount,
    null::varchar as currency,
    'gives keys an earlier ' || {{ feed.updated_at[0] | literal }}
    || ' than the snapshot before it did. The later time still decides.' as detail
from {{ loads }} as loads
inner join newest on loads.delivery_id = newest._delivery_id
inner join newest as earlier on loads.repeats = earlier._delivery_id and newest._key = earlier._key
where newest._updated_at < earlier._updated_at
group by loads.delivery_id
