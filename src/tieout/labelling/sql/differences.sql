-- A snapshot stores only what differs from the one that it repeats, and a marker for each key that it lacks.
with earlier as (
    -- Only a loaded record vouches for its copies.
    select
        outcomes.*,
        loads.load_id as _load_id
    from {{ outcomes }} as outcomes
    inner join {{ loads }} as loads on outcomes._delivery_id = loads.repeats
    where outcomes._outcome = 'loaded'
),

expected_keys as (
    select distinct
        {%- for column in key %}
        outcomes.{{ column.sql }},
        {%- endfor %}
        outcomes._key,
        loads.load_id as _load_id,
        loads.delivery_id as _delivery_id,
        loads.retires as _retires
    from {{ loads }} as loads
    cross join unnest(loads.expected) as members (delivery_id)
    inner join {{ outcomes }} as outcomes on members.delivery_id = outcomes._delivery_id
    where outcomes._key is not null
),

present_keys as (
    select
        loads.load_id as _load_id,
        outcomes._key
    from {{ loads }} as loads
    cross join unnest(loads.together) as members (delivery_id)
    inner join {{ outcomes }} as outcomes on members.delivery_id = outcomes._delivery_id
)

select
    outcomes.*,
    loads.load_id as _load_id
from {{ outcomes }} as outcomes
inner join {{ loads }} as loads on outcomes._delivery_id = loads.delivery_id
left join earlier
    on
        loads.load_id = earlier._load_id
        and outcomes._key = earlier._key
        and outcomes._outcome = earlier._outcome
        {%- for column in columns %}
        and outcomes.{{ column.sql }} is not distinct from earlier.{{ column.sql }}
        {%- endfor %}
where loads.repeats is not null and earlier._key is null

union all by name

select
    lacked.* exclude (_retires),
    false as _is_future,
    true as _is_deleted,
    true as _is_ranked,
    if(lacked._retires, 'retired', 'absent') as _outcome
from expected_keys as lacked
left join present_keys on lacked._load_id = present_keys._load_id and lacked._key = present_keys._key
where present_keys._key is null
