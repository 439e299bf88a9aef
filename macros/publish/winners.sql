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


{#- Of the CTE `evidence`, the records that count now. -#}
{% macro candidates(feed, evidence, loads) -%}
    select *
    from {{ evidence }}
    where {{ tieout.can_decide(feed) }} and {{ tieout.has_come(feed, loads) }}
{%- endmacro %}


{#- The top-ranked candidate of each key, where that is a clean record. -#}
{% macro winners(feed, candidates) -%}
    with rivals as (
        select _key, _outcome, {{ tieout.rank_columns() }}
        from {{ candidates }}
        where _key in (select _key from {{ candidates }} group by _key having count(*) > 1)
    ),

    spells as (
        select *, {{ tieout.spell() if feed.retires else 0 }} as _spell from rivals
    ),

    outranked as (
        select *
        from spells
        qualify row_number() over (partition by _key order by _spell desc, {{ tieout.rank_columns(direction=' desc') }}) > 1
    )

    select candidates.*
    from {{ candidates }} as candidates
    anti join outranked
        on candidates._key = outranked._key
        and candidates._source_order = outranked._source_order
        and candidates._updated_at is not distinct from outranked._updated_at
    where _outcome in ('loaded', 'held') and not _is_deleted
{%- endmacro %}


{#- How often a key has been retired so far. What came before a retirement counts no further. -#}
{% macro spell() -%}
    count(*) filter (_outcome = 'retired') over (partition by _key order by _source_order)
{%- endmacro %}


{#- What the whole table should hold now, from all the records: the fact's rows, or the current versions. -#}
{% macro all_winners(feed) -%}
    with loads_now as (
        {{ tieout.loads(feed, 'published') }} and is_in_force
    ),

    evidence as not materialized (
        select records.*, loads_now.source_order as _source_order
        from {{ tieout.part('records', feed.name) }} as records
        inner join loads_now on records._load_id = loads_now.load_id
    ),

    candidates as not materialized (
        {{ tieout.candidates(feed, 'evidence', 'loads_now') }}
    )

    select * from ({{ tieout.winners(feed, 'candidates') }})
{%- endmacro %}
