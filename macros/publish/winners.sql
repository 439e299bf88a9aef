{#- Rank, from the weightiest column down. Within a delivery the hash has already left one record. -#}
{% macro rank_columns(feed, prefix='', direction='') -%}
    {{ prefix ~ '_updated_at' ~ direction ~ ', ' if feed.updated_at -}}
    {{ prefix ~ '_sequence' ~ direction ~ ', ' if feed.sequence -}}
    {{ prefix }}_source_order{{ direction }}
{%- endmacro %}


{#- How often a key has been retired so far. What came before a retirement counts no further. -#}
{% macro spell() -%}
    count(case when _outcome = 'retired' then 1 end) over (partition by _key order by _source_order)
{%- endmacro %}


{#- The top-ranked of each key's `candidates`. Only `contested` keys have several, so only they are sorted. -#}
{% macro deciding(feed, contested) -%}
    select *, {{ '0 as _spell, ' if feed.retires }}1 as _place
    from candidates
    where _key not in (select _key from {{ contested }})
    union all
    select *
    from (
        select *, row_number() over (
            partition by _key order by {{ '_spell desc, ' if feed.retires }}{{ tieout.rank_columns(feed, direction=' desc') }}
        ) as _place
        from {{ '(select *, ' ~ tieout.spell() ~ ' as _spell from ' if feed.retires }}candidates
        where _key in ({{ tieout.small_side('select _key from ' ~ contested) }}){{ ')' if feed.retires }}
    ) as ranked
    where _place = 1
{%- endmacro %}


{% macro is_clean() -%}
    _outcome in ('loaded', 'held') and not _is_deleted
{%- endmacro %}


{#- The deciding record of every key, from all the records. -#}
{% macro all_deciding(feed, stage='published') -%}
    with loads as (
        {{ tieout.loads(feed, stage) }} and is_in_force
    ),

    evidence as {{ tieout.materialized(false) }} (
        select records.*, loads.source_order as _source_order
        from {{ tieout.part('records', feed.name) }} as records
        inner join loads on records._load_id = loads.load_id
    ),

    candidates as {{ tieout.materialized(false) }} (
        {{ tieout.candidates(feed) }}
    ),

    repeated_keys as (
        select _key from candidates group by _key having count(*) > 1
    )

    {{ tieout.deciding(feed, 'repeated_keys') }}
{%- endmacro %}


{#- What the whole table should hold: the fact's rows, or the current versions. -#}
{% macro all_winners(feed, stage='published') -%}
    select * from ({{ tieout.all_deciding(feed, stage) }}) as deciding where {{ tieout.is_clean() }}
{%- endmacro %}
