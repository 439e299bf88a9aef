-- Each key's next retirement after its `latest`: by the first delivery that lacks it, and that covers the
-- slice of its deciding record. The delivery in place n comes at the moment 2n.
with spell as (
    select history.*
    from {{ history }} as history
    {%- if latest %}
    inner join {{ latest }} as latest on history._key = latest._key and history._place > latest._place
    {%- endif %}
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
    cross join lateral (
        select min(places.place) as place from {{ places }} as places
        where places.end_at >= spell._updated_at
    ) as due
    where spell._is_future and due.place is not null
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
)

select
    {%- for column in kept %}
    standing._deciding.{{ column }},
    {%- endfor %}
    standing._key,
    standing._deciding._is_row,
    covers.delivery_id as _delivery_id,
    covers.place as _place
from standing
asof join {{ covers }} as covers
    on standing._deciding._slice = covers._slice and standing._moment < 2 * covers.place
where coalesce(2 * covers.place < standing._next_moment, true)
qualify row_number() over (partition by standing._key order by covers.place) = 1
