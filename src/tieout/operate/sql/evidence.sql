-- The touched keys' records in some loads. Each retirement starts a new spell of its key.
select
    records.*,
    loads.source_order as _source_order,
    loads.start_at as _start_at,
    loads.previous_start as _previous_start,
    count(*) filter (where records._outcome = 'retired')
        over (partition by records._key order by loads.source_order) as _spell,
    not records._is_future
    {%- if not feed.is_snapshots %}
    or records._updated_at <= (select max(ends.end_at) from {{ loads }} as ends)
    {%- endif %} as _has_come
from {{ records }} as records
inner join {{ loads }} as loads on records._load_id = loads.load_id
where records._outcome <> 'absent' and records._key in (select touched._key from {{ touched }} as touched)
