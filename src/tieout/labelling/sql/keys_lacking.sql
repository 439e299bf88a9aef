select count(*) as key_count
from (
    select _key from {{ outcomes }}
    where _key is not null and _delivery_id in {{ earlier }}
    except
    select _key from {{ outcomes }}
    where _key is not null and _delivery_id in {{ later }}
)
