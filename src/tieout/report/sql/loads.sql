-- The deliveries that the table holds, the newest first.
select
    loads.delivery_id,
    loads.load_id,
    loads.end_at,
    {%- for outcome in ['rejected', 'held', 'superseded'] %}
    coalesce(sum(case when counts.outcome = '{{ outcome }}' then counts.records end), 0) as {{ outcome }},
    {%- endfor %}
    coalesce(sum(counts.records), 0) as records
from {{ ops }}_stage_loads as loads
left join {{ ops }}_counts as counts
    on loads.delivery_id = counts.delivery_id and loads.added_step = counts.step and counts.total_name is null
where loads.feed = {{ feed.name | literal }} and loads.stage = 'published' and loads.is_in_force
group by loads.delivery_id, loads.load_id, loads.end_at, loads.source_order
order by loads.source_order desc
