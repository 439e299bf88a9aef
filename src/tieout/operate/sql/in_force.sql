select
    loads.load_id,
    loads.added_step,
    loads.is_attempt,
    loads.previous_start,
    deliveries.source_order,
    deliveries.start_at,
    deliveries.end_at
from {{ ops }}_loads as loads
inner join {{ ops }}_deliveries as deliveries on loads.delivery_id = deliveries.delivery_id
where loads.removed_step is null
