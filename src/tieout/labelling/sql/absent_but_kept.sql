select
    'ABSENT_BUT_KEPT' as kind,
    loads.delivery_id,
    count(distinct markers._key) as records,
    sum({{ 'earlier.' ~ (totals.values() | first).sql if totals else 'null' }})::decimal(38, 10) as amount,
    {{ 'earlier.' ~ currency.sql if currency else 'null::varchar' }} as currency,
    'lacks keys of the snapshot before it, such as '
    || min(min(concat_ws(', '{% for column in identity %}, earlier.{{ column.sql }}::varchar{% endfor %})))
        over (partition by loads.delivery_id)
    || '. They keep their rows; `on_absent: retire` would close them.' as detail
from {{ loads }} as loads
cross join unnest(loads.expected) as expected (delivery_id)
inner join {{ differences }} as markers on loads.load_id = markers._load_id
inner join {{ outcomes }} as earlier
    on markers._key = earlier._key and expected.delivery_id = earlier._delivery_id
where markers._outcome = 'absent' and earlier._outcome not in ('duplicate', 'superseded')
group by loads.delivery_id{{ ', earlier.' ~ currency.sql if currency else '' }}
