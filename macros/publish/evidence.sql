{#-
    The records that a stage must look at: those of its new loads, and for the keys in `replayed`
    the older ones too. `loads` and `replayed` name CTEs.
-#}
{% macro evidence(records, loads, replayed) -%}
    select records.*, loads.source_order as _source_order, loads.start_at as _start_at, loads.previous_start as _previous_start
    from (
        select * from {{ records }}
        where _load_id in (select load_id from {{ loads }} where is_in_force and not was_in_force)
        union all
        select * from {{ records }}
        where _load_id in (select load_id from {{ loads }} where is_in_force and was_in_force)
            and _key in ({{ tieout.small_side('select _key from ' ~ replayed) }})
    ) as records
    inner join {{ loads }} as loads on records._load_id = loads.load_id
{%- endmacro %}


{#-
    Keys whose older records may still matter. For any other key the new records outrank all the
    old ones and come after them, so the cost of a load does not grow with the history behind it.
    Listing a key that need not be here costs time and changes no result.
-#}
{% macro replayed_keys(feed, records, loads) -%}
    {%- set leading = '_updated_at' if feed.updated_at else '_sequence' if feed.sequence -%}
    with seen as (
        select max(start_at) as start_at, max(source_order) as source_order from {{ loads }} where was_in_force
    ),

    arrivals as not materialized (
        select
            records._key,
            {%- if feed.is_history %}
            -- A version can start as early as its delivery does, and a returning key's depends on when it was last lacked.
            case when {{ tieout.can_decide(feed) }} then least(records._updated_at, loads.start_at) end as _updated_at,
            not loads.is_in_force or loads.start_at <= seen.start_at or (
                {{ tieout.can_decide(feed) }} and least(records._updated_at, loads.start_at)
                <= {{ 'greatest(seen.start_at, loads.previous_start)' if feed.retires else 'seen.start_at' }}
            ) as _is_out_of_order,
            {%- else %}
            case when {{ tieout.can_decide(feed) }} then records._updated_at end as _updated_at,
            not loads.is_in_force or loads.source_order < seen.source_order as _is_out_of_order,
            {%- endif %}
            records._sequence
        from {{ records }} as records
        inner join {{ loads }} as loads on records._load_id = loads.load_id and loads.is_in_force <> loads.was_in_force
        inner join seen on seen.start_at is not null
    ),

    in_order as not materialized (
        select * from arrivals where not _is_out_of_order
    )

    select _key from arrivals where _is_out_of_order
    {%- if leading %}
    union all
    select older._key
    from {{ records }} as older
    semi join ({{ tieout.small_side('select _key, ' ~ leading ~ ' from in_order') }}) as in_order
        on older._key = in_order._key and older.{{ leading }} >= in_order.{{ leading }}
    where older.{{ leading }} >= (select min({{ leading }}) from in_order)
        and older._load_id in (select load_id from {{ loads }} where was_in_force)
    {%- endif %}
    {%- if feed.updated_at and not feed.is_snapshots %}
    union all
    -- Future records whose time has come, or has gone again.
    select _key
    from {{ records }}
    where _is_future
        and (_updated_at <= (select max(end_at) from {{ loads }} where is_in_force))
        <> (_updated_at <= (select max(end_at) from {{ loads }} where was_in_force))
    {%- endif %}
{%- endmacro %}


{#-
    The same rows, in a form that DuckDB takes to be few. It then builds a join's hash table from
    them, and not from the stored history, whose size it badly underrates behind a filter on loads.
-#}
{% macro small_side(query) -%}
    select unnest(list(_few), max_depth := 2) from ({{ query }}) as _few
{%- endmacro %}
