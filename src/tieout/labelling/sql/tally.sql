-- Records and money by all that the counts and the profiles tell apart.
with counted as (
    select
        _delivery_id,
        _outcome,
        _reasons,
        _tie,
        _line,
        false as _is_quiet,
        _key is null and _outcome <> 'excluded' as _lacks_key,
        {%- for total in totals.values() %}
        {{ total.sql }} as _total_{{ loop.index }},
        {%- endfor %}
        {{ currency.sql if currency else 'null::varchar' }} as _currency,
        -- An ignored record counts for nothing but its totals.
        case when _is_ranked or _outcome <> 'excluded' then {{ day }} end as _day
    from {{ outcomes }}
    {%- if anchor %}
    union all by name
    -- Of a quiet record, only the totals, their currency and the business date are read.
    select
        _delivery_id,
        'loaded' as _outcome,
        true as _is_quiet,
        false as _lacks_key,
        {%- for total in totals.values() %}
        {{ total.value }} as _total_{{ loop.index }},
        {%- endfor %}
        {{ currency.value if currency else 'null::varchar' }} as _currency,
        {{ landed_day }} as _day
    from (select *, {{ quiet_key }} as _landed_key from {{ landed }} as landed) as landed
    where
        not _is_neighbour
        and _landed_key is not null
        and _landed_key not in (select _key from {{ keys_in_play }})
    {%- endif %}
)

select
    _delivery_id,
    _outcome,
    _reasons,
    _tie,
    _is_quiet,
    _lacks_key,
    _currency,
    {{ "date_trunc('month', _day)" if feed.replaces == 'month' else 'null' }}::date as _month,
    count(*) as records,
    {%- for total in totals %}
    count(_total_{{ loop.index }}) as known_{{ loop.index }},
    sum(_total_{{ loop.index }})::decimal(38, 10) as amount_{{ loop.index }},
    {%- endfor %}
    min(_line) as first_line,
    min(_day) as first_day,
    max(_day) as last_day
from counted
group by all
