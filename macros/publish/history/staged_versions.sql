{#- The instants at which another record of a key comes into force, for the keys that this build touches. -#}
{% macro staged_versions(feed, records) -%}
with loads as (
    {{ tieout.loads(feed, 'snap') }}
),

replayed_keys as (
    {{ tieout.replayed_keys(feed, records, 'loads') }}
),

evidence as (
    select records.*, loads.source_order as _source_order, loads.start_at as _start_at, loads.previous_start as _previous_start
    from (
        select * from {{ records }}
        where _load_id in (select load_id from loads where is_in_force and not was_in_force)
        union all
        select * from {{ records }}
        where _load_id in (select load_id from loads where is_in_force and was_in_force)
            and _key in (select _key from replayed_keys)
    ) as records
    inner join loads on records._load_id = loads.load_id
    where _key is not null and _outcome <> 'absent'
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
            count(*) filter (_is_retirement) over (partition by _key order by _source_order) as _spell
        from evidence
        where _key in (select _key from evidence where _outcome = 'retired')
    )
    where _spell > 0
),
{% endif %}
clean as (
    {%- if feed.retires %}
    select evidence.*, coalesce(spells._spell, 0) as _spell, spells._last_lacked_at
    from evidence
    left join spells using (_key, _source_order)
    {%- else %}
    select *, 0 as _spell, cast(null as timestamp) as _last_lacked_at
    from evidence
    {%- endif %}
    where {{ tieout.can_decide(feed) }} and {{ tieout.has_come(feed, 'loads') }}
),

timed as (
    select
        *,
        {%- if feed.updated_at %}
        _source_order > min(_source_order) over (partition by _key, _spell, _updated_at) as _is_restated,
        {%- else %}
        false as _is_restated,
        {%- endif %}
        case
            when _updated_at is null or _updated_at <= _last_lacked_at then _start_at
            -- A change that the source did not timestamp never rewrites the past.
            when _is_restated then greatest(_updated_at, _start_at)
            else _updated_at
        end as _version_time
    from clean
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


{#-
    Keys whose past may change, so that all their records must be read again. For every other key
    the new records lie wholly after the old ones, and its history is only added to.
-#}
{% macro replayed_keys(feed, records, loads) -%}
    with seen as (
        select max(start_at) as start_at from {{ loads }} where was_in_force
    ),

    arrivals as not materialized (
        select
            records._key,
            records._sequence,
            not loads.is_in_force or loads.start_at <= seen.start_at as is_out_of_order,
            case when {{ tieout.can_decide(feed) }} then least(records._updated_at, loads.start_at) end as earliest,
            {{ 'greatest(seen.start_at, loads.previous_start)' if feed.retires else 'seen.start_at' }} as settled_until
        from {{ records }} as records
        inner join {{ loads }} as loads on records._load_id = loads.load_id and loads.is_in_force <> loads.was_in_force
        inner join seen on seen.start_at is not null
    )

    select _key from arrivals where is_out_of_order or earliest <= settled_until
    {%- if feed.updated_at %}
    union all
    select arrivals._key
    from arrivals
    inner join {{ records }} as older on arrivals._key = older._key and arrivals.earliest <= older._updated_at
    where older._updated_at > (select start_at from seen)
        and older._load_id in (select load_id from {{ loads }} where was_in_force)
    {%- if not feed.is_snapshots %}
    union all
    {{ tieout.matured_keys(records, loads) }}
    {%- endif %}
    {%- elif feed.sequence %}
    union all
    select arrivals._key
    from arrivals
    inner join {{ records }} as older on arrivals._key = older._key and arrivals._sequence < older._sequence
    where older._load_id in (select load_id from {{ loads }} where was_in_force)
    {%- endif %}
{%- endmacro %}
