-- Each key's next retirement after its `latest`: by the first delivery that lacks it, and that covers the
-- slice of its deciding record. The delivery in place n comes at the moment 2n.
with spell as (
    select history.* from {{ history }} as history
    {%- if latest %}
    where
        history._place > (
            select latest._place from {{ latest }} as latest
            where latest._key = history._key
        )
    {%- endif %}
),

-- The deliveries that reach further than all before them.
ends as (
    select
        place,
        end_at as reached
    from {{ places }}
    qualify coalesce(
        end_at > max(end_at) over (order by place rows between unbounded preceding and 1 preceding), true
    )
),

events as (
    select
        *,
        2 * _place as _moment,
        not _is_future as _counts
    from spell
    union all
    -- A future record counts from just before the first delivery whose end has passed it.
    select
        spell.*,
        greatest(2 * spell._place, 2 * due.place - 1) as _moment,
        true as _counts
    from spell
    asof join ends as due on spell._updated_at <= due.reached
    where spell._is_future
),

standing as (
    select
        _key,
        _moment,
        lead(_moment) over (partition by _key order by _moment) as _next_moment,
        max(
            struct_pack(
                _updated_at, _sequence, _place, _slice,
                {%- for column in kept %}
                {{ column }},
                {%- endfor %}
                _is_row := _outcome in ('loaded', 'held') and not _is_deleted
            )
        ) filter (where _counts and _is_ranked and _outcome not in ('duplicate', 'superseded'))
            over (partition by _key order by _moment) as _deciding
    from events
),

decided as (
    select
        _key,
        _moment,
        _next_moment,
        unnest(_deciding) as _fields
    from standing
)

select
    {%- for column in kept %}
    decided.{{ column }},
    {%- endfor %}
    decided._key,
    decided._is_row,
    covers.delivery_id as _delivery_id,
    covers.place as _place
from decided
asof join {{ covers }} as covers
    on decided._slice = covers._slice and decided._moment < 2 * covers.place
where coalesce(2 * covers.place < decided._next_moment, true)
qualify row_number() over (partition by decided._key order by covers.place) = 1
