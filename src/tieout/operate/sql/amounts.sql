-- The money of some deliveries by outcome, as the last landing counted it.
select
    total_name,
    currency,
    outcome,
    sum(amount) as amount
from {{ counts }}
where
    total_name is not null
    and delivery_id in {{ ids }}
    and step = (select max(counts.step) from {{ counts }} as counts)
group by all
