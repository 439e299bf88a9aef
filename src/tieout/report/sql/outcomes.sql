-- Records and money by outcome: for each of some deliveries, and for all the others together.
with counted as (
    select
        case when counts.delivery_id in {{ ids }} then counts.delivery_id end as delivery_id,
        counts.outcome,
        counts.total_name,
        counts.currency,
        counts.records,
        counts.amount
    from {{ ops }}_counts as counts
    inner join {{ ops }}_stage_loads as loads
        on counts.delivery_id = loads.delivery_id and counts.step = loads.added_step
    where loads.feed = {{ feed.name | literal }} and loads.stage = 'published' and loads.is_in_force
)

select
    delivery_id,
    outcome,
    total_name,
    currency,
    sum(records) as records,
    sum(amount) as amount
from counted
group by delivery_id, outcome, total_name, currency
