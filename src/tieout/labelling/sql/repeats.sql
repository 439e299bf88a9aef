-- The keys in play that the attempted snapshots held, and that needed no new row.
select count(distinct outcomes._key) as key_count
from {{ outcomes }} as outcomes
where
    outcomes._delivery_id in (
        select loads.delivery_id from {{ loads }} as loads
        where loads.is_attempt and loads.repeats is not null
    )
    and outcomes._key not in (
        select records._key from {{ records }} as records
        where records._key is not null
    )
