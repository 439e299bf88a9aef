-- The rows that only one of two tables has, of the first few keys that have any.
with differing as (
    select
        'before' as side,
        *
    from (
        select * from {{ before }}
        except all
        select * from {{ after }}
    )
    union all
    select
        'after' as side,
        *
    from (
        select * from {{ after }}
        except all
        select * from {{ before }}
    )
)

select
    side,
    cells,
    count(distinct _key) over () as moved_keys
from differing
qualify dense_rank() over (order by _key) <= {{ shown }}
order by _key asc, side desc, cells asc
