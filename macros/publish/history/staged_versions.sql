{#- The instants at which another record of a key comes into force, for the keys that this build touches. -#}
{% macro staged_versions(feed, records) -%}
with loads as (
    {{ tieout.loads(feed, 'snap') }}
),

replayed_keys as materialized (
    {{ tieout.replayed_keys(feed, records, 'loads') }}
),

evidence as not materialized (
    {{ tieout.evidence(records, 'loads', 'replayed_keys') }}
),
{% if feed.retires %}
-- Each retirement starts a new spell of the key. It returns with its first record of any outcome.
spells as (
    select
        _key, _source_order, _spell,
        min(_previous_start) filter (not _is_retirement) over (partition by _key, _spell) as _last_lacked_at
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
candidates as not materialized (
    {{ tieout.candidates(feed, 'evidence', 'loads') }}
),
{% if feed.updated_at %}
-- The same updated_at in more than one delivery.
restatements as (
    select _key, _updated_at, {{ 'coalesce(_spell, 0)' if feed.retires else 0 }} as _spell, min(_source_order) as _first_order
    from candidates
    {%- if feed.retires %}
    left join spells using (_key, _source_order)
    {%- endif %}
    group by all
    having count(*) > 1
),
{% endif %}
placed as (
    {%- if feed.retires %}
    select candidates.*, coalesce(spells._spell, 0) as _spell, spells._last_lacked_at
    from candidates
    left join spells using (_key, _source_order)
    {%- else %}
    select *, 0 as _spell, cast(null as timestamp) as _last_lacked_at from candidates
    {%- endif %}
),

timed as (
    select
        placed.*,
        {{ 'coalesce(_source_order > _first_order, false)' if feed.updated_at else 'false' }} as _is_restated,
        case
            when _updated_at is null or _updated_at <= _last_lacked_at then _start_at
            -- A change that the source did not timestamp never rewrites the past.
            when _is_restated then greatest(_updated_at, _start_at)
            else _updated_at
        end as _version_time
    from placed
    {%- if feed.updated_at %}
    left join restatements using (_key, _updated_at, _spell)
    {%- endif %}
)

select
    {{ tieout.names(feed.columns) }},
    _delivery_id, _file_name, _line, _key, _version_time, _is_deleted, _is_restated
from timed
-- A record comes into force only if its time comes before that of every record that outranks it.
qualify _version_time < coalesce(
    min(_version_time) over (
        partition by _key
        order by _spell desc, {{ tieout.rank_columns(direction=' desc') }}
        rows between unbounded preceding and 1 preceding
    ),
    timestamp '9999-12-31'
)
{%- endmacro %}
