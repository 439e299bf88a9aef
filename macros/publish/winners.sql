{#- Rank, from the weightiest column down. Within a delivery the hash has already left one record. -#}
{% macro rank_columns(prefix='', direction='') -%}
    {% for name in ['_updated_at', '_sequence', '_source_order'] %}{{ prefix }}{{ name }}{{ direction }}{{ ', ' if not loop.last }}{% endfor %}
{%- endmacro %}


{#- A future record counts once an ok delivery's end has passed it. In snapshots only a later copy does. -#}
{% macro has_come(feed, loads) -%}
    {%- if feed.is_snapshots or not feed.updated_at -%}
        not _is_future
    {%- else -%}
        (not _is_future or _updated_at <= (select max(end_at) from {{ loads }} where is_in_force))
    {%- endif -%}
{%- endmacro %}


{#- Records that can decide what a key shows. For a fact, a rejected or excluded one withdraws the row. -#}
{% macro can_decide(feed) -%}
    {%- if feed.is_history -%}
        _outcome in ('loaded', 'held', 'retired')
    {%- else -%}
        _is_ranked and _outcome not in ('duplicate', 'superseded', 'absent')
    {%- endif -%}
{%- endmacro %}


{#- Keys of future records whose time has come, or has gone again, since the stage last ran. -#}
{% macro matured_keys(records, loads) -%}
    select _key
    from {{ records }}
    where _is_future
        and (_updated_at <= (select max(end_at) from {{ loads }} where is_in_force))
        <> (_updated_at <= (select max(end_at) from {{ loads }} where was_in_force))
{%- endmacro %}


{#- The top-ranked record of each key, where that is a clean one. `keys` names a CTE that limits them. -#}
{% macro winners(feed, records, loads, keys=none) -%}
    with candidates as (
        select records.*, loads.source_order as _source_order
        from {{ records }} as records
        inner join {{ loads }} as loads on records._load_id = loads.load_id
        where loads.is_in_force
            and {{ tieout.can_decide(feed) }}
            and {{ tieout.has_come(feed, loads) }}
            {%- if keys %}
            and _key in (select _key from {{ keys }})
            {%- endif %}
        {%- if feed.retires %}
        -- What came before a key's retirement counts no further.
        qualify _source_order >= coalesce(max(_source_order) filter (_outcome = 'retired') over (partition by _key), 0)
        {%- endif %}
    ),

    rivals as (
        select _key, {{ tieout.rank_columns() }}
        from candidates
        where _key in (select _key from candidates group by _key having count(*) > 1)
    ),

    outranked as (
        select *
        from rivals
        qualify row_number() over (partition by _key order by {{ tieout.rank_columns(direction=' desc') }}) > 1
    )

    select candidates.*
    from candidates
    anti join outranked
        on candidates._key = outranked._key
        and candidates._source_order = outranked._source_order
        and candidates._updated_at is not distinct from outranked._updated_at
    where _outcome in ('loaded', 'held') and not _is_deleted
{%- endmacro %}


{#- What the whole table should hold now: the fact's rows, or the dimension's current ones. -#}
{% macro all_winners(feed) -%}
    with loads_now as ({{ tieout.loads(feed, 'published') }})
    select * from ({{ tieout.winners(feed, tieout.part('records', feed.name), 'loads_now') }})
{%- endmacro %}
