{#- From `evidence` and `candidates`, the instants at which another record of a key comes into force. -#}
{% macro staged_versions(feed) -%}
{%- if feed.retires -%}
-- Each retirement starts a new spell of the key. It returns with its first record of any outcome.
spells as (
    select
        _key, _source_order, _spell,
        min(case when not _is_retirement then _previous_start end) over (partition by _key, _spell) as _last_lacked_at
    from (
        select distinct
            _key, _source_order, _previous_start,
            _outcome = 'retired' as _is_retirement,
            {{ tieout.spell() }} as _spell
        from evidence
        where _outcome <> 'absent' and _key in (select _key from evidence where _outcome = 'retired')
    )
    where _spell > 0
),
{% endif %}
placed as {{ tieout.materialized(false) }} (
    {%- if feed.retires %}
    select candidates.*, coalesce(spells._spell, 0) as _spell, spells._last_lacked_at
    from candidates
    left join spells on candidates._key = spells._key and candidates._source_order = spells._source_order
    {%- else %}
    select *, 0 as _spell, {{ tieout.null_timestamp() }} as _last_lacked_at from candidates
    {%- endif %}
),
{% if feed.updated_at %}
-- The same updated_at in more than one delivery.
restatements as (
    select _key, _updated_at, _spell, min(_source_order) as _first_order
    from placed
    group by _key, _updated_at, _spell
    having count(*) > 1
),

timed as (
    select
        *,
        coalesce(_source_order > _first_order, false) as _is_restated,
        case
            when _updated_at is null or _updated_at <= _last_lacked_at then _start_at
            -- A change that the source did not timestamp never rewrites the past.
            when _source_order > _first_order then greatest(_updated_at, _start_at)
            else _updated_at
        end as _version_time
    from placed
    left join restatements using (_key, _updated_at, _spell)
),
{% else %}
timed as (
    select *, false as _is_restated, _start_at as _version_time from placed
),
{% endif %}
outranked as (
    select
        *,
        min(_version_time) over (
            partition by _key
            order by _spell desc, {{ tieout.rank_columns(feed, direction=' desc') }}
            rows between unbounded preceding and 1 preceding
        ) as _outranked_from
    from timed
)

-- A record comes into force only if its time comes before that of every record that outranks it.
select
    {{ tieout.names(feed.columns) }},
    _delivery_id, _file_name, _line, _key, _version_time, _is_deleted, _is_restated
from outranked
where _version_time < coalesce(_outranked_from, {{ tieout.open_end() }})
{%- endmacro %}
