{#- The keys of a batch that need more than a look at one new record. One `_is_replayed` if older records
    may still matter. For any other the new records outrank all the old ones, so a load's cost does not
    grow with its history. Listing a key that need not be here costs time and changes no result. -#}
{% macro contested(name) %}{{ tieout.ops('_contested_' ~ name) }}{% endmacro %}

{% macro contested_keys(feed) -%}
    {%- set leading = '_updated_at' if feed.updated_at else '_sequence' if feed.sequence -%}
    {%- set added, touched = run_query('select count(*) filter (where is_in_force), count(*) from (' ~ tieout.loads(feed, 'staged') ~ ' and is_touched) as loads')[0] -%}
    {{- return('select _key, false as _is_replayed, false as _is_moved from ' ~ feed.records ~ ' limit 0') if not touched -}}
    with loads as ({{ tieout.loads(feed, 'staged') }}),
    seen as (select max(start_at) as start_at, max(source_order) as source_order from loads where was_in_force),
    arrivals as {{ tieout.dialect().inlined }} (
        {#- A version can start as early as its delivery does, and a returning key's depends on when it was last lacked. #}
        {%- set earliest = 'least(coalesce(_updated_at, loads.start_at), loads.start_at)' if feed.is_history else '_updated_at' %}
        select
            _key, _sequence, case when {{ tieout.can_decide(feed) }} then {{ earliest }} end as _updated_at,
            not loads.is_in_force or
            {%- if feed.is_history %} loads.start_at <= seen.start_at or (
                {{ tieout.can_decide(feed) }}
                and {{ earliest }} <= {{ 'greatest(seen.start_at, coalesce(loads.previous_start, seen.start_at))' if feed.retires else 'seen.start_at' }}
            ){% else %} loads.source_order < seen.source_order{% endif %} as _is_out_of_order
        from {{ tieout.records_of(feed.records, 'is_touched') }} as records
        inner join loads on records._load_id = loads.load_id and loads.is_touched
        inner join seen on seen.start_at is not null
    ),
    in_order as {{ tieout.dialect().inlined }} (select * from arrivals where not _is_out_of_order),
    listed as (
        select _key, true as _is_replayed from arrivals where _is_out_of_order
        {%- if leading %}
        union all
        select older._key, true
        from (
            select _key, max({{ leading }}) as {{ leading }}
            from {{ feed.records }}
            where {{ leading }} >= (select min({{ leading }}) from in_order){{ tieout.near_end(feed.records, leading) }}
                and _load_id in (select load_id from loads where was_in_force)
                and _key in ({{ tieout.few('select _key from in_order') }})
            group by _key
        ) as older
        inner join in_order on older._key = in_order._key and older.{{ leading }} >= in_order.{{ leading }}
        {%- endif %}
        {%- if feed.updated_at and not feed.is_snapshots %}
        union all -- Future records whose time has come, or has gone again.
        select _key, true from {{ feed.records }}
        where _is_future and (_updated_at <= (select max(end_at) from loads where is_in_force))
            <> (_updated_at <= (select max(end_at) from loads where was_in_force))
        {%- endif %}
        {%- if not feed.is_history %}
        union all -- One delivery has one record of a key that can decide, and any number of future ones.
        select _key, false from {{ tieout.arriving(feed) }} {{ 'group by _key having count(*) > 1' if added > 1 else 'where _is_future' }}
        {%- endif %}
    )
    select _key, bool_or(_is_replayed) as _is_replayed, false as _is_moved from listed where _key is not null group by _key
{%- endmacro %}

{#- The records of new `loads` that count. -#}
{% macro arriving(feed) -%}
    (
        select * from {{ tieout.records_of(feed.records, 'is_in_force and not was_in_force') }} as records
        where _load_id in (select load_id from loads where is_in_force and not was_in_force) and {{ tieout.can_decide(feed) }} and {{ tieout.has_come(feed) }}
    ) as arriving
{%- endmacro %}
