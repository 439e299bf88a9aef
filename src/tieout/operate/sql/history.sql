-- The versions of each key, placed as in docs/outcomes.md.
with evidence as (
    select
        *,
        min(_previous_start) filter (where _spell > 0 and _outcome <> 'retired')
            over (partition by _key, _spell) as _last_lacked_at
    from ({{ evidence }})
),

timed as (
    select
        *,
        case
            when _updated_at is null or _updated_at <= _last_lacked_at then _start_at
            -- A change that the source did not timestamp never rewrites the past.
            when _source_order > min(_source_order) over (partition by _key, _updated_at, _spell)
                then greatest(_updated_at, _start_at)
            else _updated_at
        end as _version
    from evidence
    where _has_come and _outcome in ('loaded', 'held', 'retired')
),

-- A record comes into force only if its time comes before that of every record that outranks it.
points as (
    select
        _key,
        _version,
        _is_deleted,
        row({{ columns | join(', ', 'sql') }}) as _cells,
        case
            when not _is_deleted
                then row(
                    {%- for column in tracked %}
                    {{ column.sql }},
                    {%- endfor %}
                    _key
                )
        end as _tracked
    from timed
    qualify _version < coalesce(
        min(_version) over (
            partition by _key
            order by _spell desc, _updated_at desc, _sequence desc, _source_order desc
            rows between unbounded preceding and 1 preceding
        ),
        timestamp '9999-12-31'
    )
),

-- Neighbours that agree on every tracked column are one version.
openings as (
    select * from points
    qualify _tracked is distinct from lag(_tracked) over (partition by _key order by _version)
)

select
    _key,
    _version,
    row(
        _cells, lead(_version) over timeline, count(*) filter (where not _is_deleted) over timeline
    ) as _shown
from openings
window timeline as (partition by _key order by _version)
qualify not _is_deleted
