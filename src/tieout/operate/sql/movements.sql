-- The touched keys' rows after, against those before.
with earlier as (
    {{ old }}
),

later as (
    {{ new }}
),

moves as (
    select
        {%- for total in totals if feed.publish == 'fact' %}
        coalesce(earlier._total_{{ loop.index }}, 0)::decimal(38, 10) as old_{{ loop.index }},
        coalesce(later._total_{{ loop.index }}, 0)::decimal(38, 10) as new_{{ loop.index }},
        {%- endfor %}
        {%- if feed.publish == 'fact' %}
        earlier._currency as old_currency,
        later._currency as new_currency,
        {%- endif %}
        coalesce(later._key, earlier._key) as _key,
        case
            when earlier._key is null then 'inserted'
            when later._key is null then 'removed'
            when (earlier._shown is distinct from later._shown) then 'updated'
            else 'unchanged'
        end as movement
    from later
    full join earlier on later._key = earlier._key and later._version = earlier._version
){% if feed.publish == 'fact' %},

sums as (
    select
        {%- for total in totals %}
        sum(old_{{ loop.index }}) as old_{{ loop.index }},
        sum(new_{{ loop.index }}) as new_{{ loop.index }},
        {%- endfor %}
        movement,
        old_currency,
        new_currency
    from moves
    where movement <> 'unchanged'
    group by all
)
{%- endif %}

select
    {{ '(select list(sums) from sums)' if feed.publish == 'fact' else 'null' }} as sums,
    count(*) filter (where movement = 'inserted') as rows_inserted,
    count(*) filter (where movement = 'updated') as rows_updated,
    {%- if feed.publish == 'fact' %}
    count(*) filter (where movement = 'unchanged')
    {%- else %}
    (
        select count(*) from {{ touched }}
        where
            _is_sent
            and exists (from {{ before }})
            and _key not in (
                select _key from moves
                where movement <> 'unchanged'
            )
    )
    {%- endif %} as rows_unchanged,
    count(*) filter (where movement = 'removed') as rows_removed
from moves
