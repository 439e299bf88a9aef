{#- The CTEs `loads`, `evidence` and `candidates`: of the staged batch, or of all the records that a `stage` has in force. -#}
{% macro candidates(feed, stage=none, records=none, loads=none) -%}
loads as (
    {{ tieout.loads(feed, stage or 'staged', loads) }} and is_in_force
),

-- {{ 'Every record' if stage else 'The new records, and the older ones of keys for which those may still matter' }}.
evidence as {{ tieout.dialect().inlined }} (
    select records.*, loads.source_order as _source_order, loads.start_at as _start_at, loads.previous_start as _previous_start
    from {% if stage %}{{ feed.records }}{% else %}(
        select * from {{ tieout.records_of(records or feed.records, 'not was_in_force') }} as records where _load_id in (select load_id from loads where not was_in_force)
        union all
        {%- set replayed = 'select _key from ' ~ feed.contested ~ ' where _is_replayed' %}
        select * from {{ tieout.by_index(records or feed.records, '_key', replayed) }} as records
        where _load_id in (select load_id from loads where was_in_force) and _key in ({{ tieout.few(replayed) }})
    ){% endif %} as records
    inner join loads on records._load_id = loads.load_id
),

candidates as {{ tieout.dialect().inlined }} (
    select * from evidence where {{ tieout.can_decide(feed) ~ '\n        and ' ~ tieout.has_come(feed) }}
)
{%- endmacro %}

{#- The CTEs `ranked` and `deciding`: the top-ranked of each key's `candidates`. -#}
{% macro deciding(feed, contested) -%}
-- Only contested keys have several candidates, so only they are sorted.
ranked as (
    select *, row_number() over (partition by _key order by {{ '_spell desc, ' if feed.retires }}{{ tieout.rank(feed, '', ' desc nulls last') }}) as _place
    from {{ '(select *, ' ~ tieout.spell() ~ ' as _spell from ' if feed.retires }}candidates
    where _key in ({{ tieout.few('select _key from ' ~ contested) }}){{ ') as spells' if feed.retires }}
),

deciding as (
    select *, {{ '0 as _spell, ' if feed.retires }}1 as _place from candidates where {{ tieout.lacks('select _key from ' ~ contested) }}
    union all
    select * from ranked where _place = 1
)
{%- endmacro %}

{#- The deciding record of every key. The clean ones are what the whole table should hold. -#}
{% macro all_deciding(feed, stage='published') -%}
    with {{ tieout.candidates(feed, stage) }},
    repeated_keys as (select _key from candidates group by _key having count(*) > 1),
    {{ tieout.deciding(feed, 'repeated_keys') }}
    select * from deciding
{%- endmacro %}

{% macro all_winners(feed, stage='published') %}({{ tieout.all_deciding(feed, stage) }} where {{ tieout.is_clean() }}){% endmacro %}
{% macro is_clean() %}_outcome in ('loaded', 'held') and not _is_deleted{% endmacro %}

{#- Rank, from the weightiest column down. Within a delivery, landing has left one record of equal rank. -#}
{% macro rank(feed, prefix='', direction='') -%}
    {{ prefix ~ '_updated_at' ~ direction ~ ', ' if feed.updated_at }}{{ prefix ~ '_sequence' ~ direction ~ ', ' if feed.sequence -}}
    {{ prefix }}_source_order{{ direction }}
{%- endmacro %}

{#- How often a key has been retired so far. What came before a retirement counts no further. -#}
{% macro spell() %}count(case when _outcome = 'retired' then 1 end) over (partition by _key order by _source_order){% endmacro %}

{#- Records that can decide what a key shows. For a fact, a rejected or excluded one withdraws the row. -#}
{% macro can_decide(feed) -%}
    {{ "_outcome in ('loaded', 'held', 'retired')" if feed.is_history else "_is_ranked and _outcome not in ('duplicate', 'superseded', 'absent')" }}
{%- endmacro %}

{#- A future record counts once an ok delivery's end has passed it. In snapshots only a later copy does. -#}
{% macro has_come(feed) -%}
    (not _is_future{{ ' or _updated_at <= (select max(end_at) from loads where is_in_force)' if feed.updated_at and not feed.is_snapshots }})
{%- endmacro %}
