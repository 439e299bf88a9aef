{#- The records that a stage must look at: those of its new `loads`, and the older ones of replayed keys. -#}
{% macro evidence(feed, records) -%}
    select records.*, loads.source_order as _source_order, loads.start_at as _start_at, loads.previous_start as _previous_start
    from (
        select * from {{ records }}
        where _load_id in (select load_id from loads where is_in_force and not was_in_force)
        union all
        select * from {{ records }}
        where _load_id in (select load_id from loads where is_in_force and was_in_force)
            and _key in ({{ tieout.replayed_keys(feed) }})
    ) as records
    inner join loads on records._load_id = loads.load_id
{%- endmacro %}


{% macro replayed_keys(feed) -%}
    {{ tieout.small_side('select _key from ' ~ tieout.contested(feed) ~ ' where _is_replayed') }}
{%- endmacro %}


{#- Of the `evidence`, the records that count now. -#}
{% macro candidates(feed) -%}
    select *
    from evidence
    where {{ tieout.can_decide(feed) }}
        and {{ tieout.has_come(feed) }}
{%- endmacro %}


{#- The CTEs `loads`, `evidence` and `candidates` of the stage that reads stg_<feed>. -#}
{% macro candidate_steps(feed, records) -%}
loads as (
    {{ tieout.loads(feed, tieout.staged_for(feed) ~ ':next') }}
),

-- The new records, and the older ones of keys for which those may still matter.
evidence as {{ tieout.materialized(false) }} (
    {{ 'select * from ' ~ tieout.stored_evidence(feed) if tieout.stored_evidence(feed) else tieout.evidence(feed, records) }}
),

candidates as {{ tieout.materialized(false) }} (
    {{ tieout.candidates(feed) }}
)
{%- endmacro %}


{#- History reads its evidence six times. Trino would plan each, and pass its limit on a query's stages. -#}
{% macro stored_evidence(feed) -%}
    {{ tieout.ops('_evidence_' ~ feed.name) if feed.is_history and tieout.on_trino() }}
{%- endmacro %}


{#- A future record counts once an ok delivery's end has passed it. In snapshots only a later copy does. -#}
{% macro has_come(feed) -%}
    {%- if feed.is_snapshots or not feed.updated_at -%}
        not _is_future
    {%- else -%}
        (not _is_future or _updated_at <= (select max(end_at) from loads where is_in_force))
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
