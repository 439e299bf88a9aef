{#-
    ops._contested_<feed>: the keys that need more than a look at one new record.

    `_is_replayed`  Older records may still matter. For any other key the new records outrank all the
                    old ones and come after them, so the cost of a load does not grow with its history.
    `_is_moved`     Replayed only because a lookup now finds another version.
    Neither         A fact's key that may have several new records.

    Listing a key that need not be here costs time and changes no result.
-#}
{% macro contested(feed) -%}
    {{ tieout.ops('_contested_' ~ feed.name) }}
{%- endmacro %}


{% macro contested_keys(feed, stage) -%}
    {%- set records = tieout.part('records', feed.name) -%}
    {%- set leading = '_updated_at' if feed.updated_at else '_sequence' if feed.sequence -%}
    {%- set changes -%}
        select count(*) filter (where is_in_force), count(*) from ({{ tieout.loads(feed, stage) }}) where is_in_force <> was_in_force
    {%- endset -%}
    {%- set added, changed = run_query(changes)[0] -%}
    {%- if not changed -%}
        select _key, false as _is_replayed, false as _is_moved from {{ records }} limit 0
    {%- else -%}
    with loads as ({{ tieout.loads(feed, stage) }}),

    seen as (
        select max(start_at) as start_at, max(source_order) as source_order from loads where was_in_force
    ),

    arrivals as {{ tieout.materialized(false) }} (
        select
            records._key,
            {%- if feed.is_history %}
            {#- A version can start as early as its delivery does, and a returning key's depends on when it was last lacked. #}
            {%- set earliest = 'least(coalesce(records._updated_at, loads.start_at), loads.start_at)' %}
            case when {{ tieout.can_decide(feed) }} then {{ earliest }} end as _updated_at,
            not loads.is_in_force or loads.start_at <= seen.start_at or (
                {{ tieout.can_decide(feed) }}
                and {{ earliest }} <= {{ 'greatest(seen.start_at, coalesce(loads.previous_start, seen.start_at))' if feed.retires else 'seen.start_at' }}
            ) as _is_out_of_order,
            {%- else %}
            case when {{ tieout.can_decide(feed) }} then records._updated_at end as _updated_at,
            not loads.is_in_force or loads.source_order < seen.source_order as _is_out_of_order,
            {%- endif %}
            records._sequence
        from {{ records }} as records
        inner join loads on records._load_id = loads.load_id and loads.is_in_force <> loads.was_in_force
        inner join seen on seen.start_at is not null
    ),

    in_order as {{ tieout.materialized(false) }} (
        select * from arrivals where not _is_out_of_order
    ),

    listed as (
        select _key, true as _is_replayed from arrivals where _is_out_of_order
        {%- if leading %}
        union all
        select older._key, true
        from (
            select _key, max({{ leading }}) as {{ leading }}
            from {{ records }}
            where {{ leading }} >= (select min({{ leading }}) from in_order)
                and _load_id in (select load_id from loads where was_in_force)
                and _key in ({{ tieout.small_side('select _key from in_order') }})
            group by _key
        ) as older
        inner join in_order on older._key = in_order._key and older.{{ leading }} >= in_order.{{ leading }}
        {%- endif %}
        {%- if feed.updated_at and not feed.is_snapshots %}
        union all
        -- Future records whose time has come, or has gone again.
        select _key, true
        from {{ records }}
        where _is_future
            and (_updated_at <= (select max(end_at) from loads where is_in_force))
            <> (_updated_at <= (select max(end_at) from loads where was_in_force))
        {%- endif %}
        {%- if not feed.is_history %}
        union all
        -- One delivery has one record of a key that can decide, and any number of future ones.
        select _key, false
        from ({{ tieout.arriving_records(feed, records) }})
        {{ 'group by _key having count(*) > 1' if added > 1 else 'where _is_future' }}
        {%- endif %}
    )

    select _key, bool_or(_is_replayed) as _is_replayed, false as _is_moved
    from listed
    where _key is not null
    group by _key
    {%- endif %}
{%- endmacro %}


{#- The records of new loads that count. -#}
{% macro arriving_records(feed, records) -%}
    select *
    from {{ records }}
    where _load_id in (select load_id from loads where is_in_force and not was_in_force)
        and {{ tieout.can_decide(feed) }}
        and {{ tieout.has_come(feed) }}
{%- endmacro %}
