{#-
    The ledgers behind the `ops` views. Models and hooks write them along with the table that they
    describe. docs/architecture.md explains steps, stages and loads. Only what is missing is made.
-#}
{% macro create_ledgers() %}
    {% if 'ops._warehouse' not in tieout.standing() %}
        create table if not exists {{ tieout.ops('_warehouse') }} as
        select 1 as format, {{ tieout.literal(target.schema) }} as target_schema;
    {% endif %}
    {{ tieout.claim_ledgers() }}

    {% call tieout.ledger('feeds') %}
        feed varchar, delivers varchar, publish varchar, declaration varchar, version varchar
    {% endcall %}

    {#- The archive's manifest, copied by each build. #}
    {% call tieout.ledger('_deliveries') %}
        feed varchar, delivery_id varchar, file_name varchar, source_date date, arrived_at timestamp(6),
        sha256 varchar, bytes bigint, archived_as varchar, status varchar, reason varchar, detail varchar,
        source_order integer, start_at timestamp(6), end_at timestamp(6),
        line_count bigint, row_count bigint, distinct_keys bigint, totals map(varchar, decimal(38, 10)),
        first_business_date date, last_business_date date, guards map(varchar, varchar),
        decision varchar, decided_by varchar, decided_at timestamp(6), decision_reason varchar
    {% endcall %}

    {#- How far each stage of each feed has come. Its last run took it from `from_step` to `to_step`. #}
    {% call tieout.ledger('_progress') %}
        feed varchar, stage varchar, rules varchar, from_step integer, to_step integer, rebuilt_step integer
    {% endcall %}

    {#- The deliveries that the latest step reads, with the figures that Python took from their files. #}
    {% call tieout.ledger('_work') %}
        feed varchar, step integer, delivery_id varchar, is_neighbour boolean, is_anchor boolean,
        is_attempt boolean, row_count bigint, totals map(varchar, decimal(38, 10))
    {% endcall %}

    {#- Records and money by outcome. The row without a total name counts all records of the outcome. #}
    {% call tieout.ledger('_counts') %}
        feed varchar, step integer, delivery_id varchar, outcome varchar, total_name varchar,
        records bigint, amount decimal(38, 10)
    {% endcall %}

    {% call tieout.ledger('_profiles') %}
        feed varchar, delivery_id varchar, distinct_keys bigint, quiet_keys bigint, unreadable_keys bigint,
        first_business_date date, last_business_date date, hash_ties bigint, money_ties bigint,
        first_tie_line bigint, commonest_reject varchar
    {% endcall %}

    {#- Runs of consecutive lines on which a snapshot's records start. #}
    {% call tieout.ledger('_lines') %}
        feed varchar, step integer, delivery_id varchar, file_name varchar, first_line bigint, last_line bigint
    {% endcall %}

    {#- A load is one delivery's rows in records_<feed>. It is never edited, only removed and redone. #}
    {% call tieout.ledger('_loads') %}
        feed varchar, load_id integer, delivery_id varchar, added_step integer, removed_step integer,
        is_attempt boolean, read_with varchar,
        repeats varchar, expected varchar array, together varchar array, retires boolean, previous_start timestamp(6)
    {% endcall %}

    {#- Keys that a step's snapshots held and that needed no new row. #}
    {% call tieout.ledger('_repeats') %}
        feed varchar, step integer, keys bigint
    {% endcall %}

    {% call tieout.ledger('_events') %}
        feed varchar, run_id varchar, delivery_id varchar, event varchar, step integer, message varchar,
        happened_at timestamp(6)
    {% endcall %}

    {% call tieout.ledger('_publishes') %}
        feed varchar, run_id varchar, step integer, published_at timestamp(6),
        rows_before bigint, rows_inserted bigint, rows_updated bigint, rows_unchanged bigint,
        rows_removed bigint, rows_after bigint, controls_checked varchar,
        totals map(varchar, row(
            opening decimal(38, 10), inserted decimal(38, 10), updated decimal(38, 10),
            removed decimal(38, 10), closing decimal(38, 10)
        ))
    {% endcall %}

    {#- Open items. `stage` wrote the row. One without a delivery describes the feed as it stands. #}
    {% call tieout.ledger('_findings') %}
        feed varchar, stage varchar, kind varchar, is_blocking boolean, delivery_id varchar,
        records bigint, amount decimal(38, 10), detail varchar, next_command varchar
    {% endcall %}

    {#- Keys of a fact whose row a rejected record has withdrawn, until another record decides. #}
    {% call tieout.ledger('_withdrawn') %}
        feed varchar, key varchar, delivery_id varchar, amount decimal(38, 10)
    {% endcall %}

    {% call tieout.ledger('_schedule') %}
        feed varchar, not_deliveries varchar, overdue_at timestamp(6)
    {% endcall %}

    {#- The journal's windows, copied by each build. #}
    {% call tieout.ledger('_windows') %}
        feed varchar, delivery_id varchar, kind varchar, window_start timestamp(6), window_end timestamp(6),
        read_from timestamp(6), rows_late bigint, rows_undated bigint, keys_gone bigint
    {% endcall %}

    {#- Each load as each stage sees it: before that stage's last run, and after. #}
    {% set stage_loads %}
        select
            loads.*,
            progress.stage,
            deliveries.source_order,
            deliveries.start_at,
            deliveries.end_at,
            loads.added_step <= progress.from_step
                and coalesce(loads.removed_step > progress.from_step, true) as was_in_force,
            loads.added_step <= progress.to_step
                and coalesce(loads.removed_step > progress.to_step, true) as is_in_force
        from {{ tieout.ops('_loads') }} as loads
        inner join {{ tieout.ops('_progress') }} as progress on loads.feed = progress.feed
        inner join {{ tieout.ops('_deliveries') }} as deliveries on loads.delivery_id = deliveries.delivery_id
    {% endset %}
    {% set definition = tieout.marked_view('ops._stage_loads', stage_loads) %}
    {% if definition %}
        create or replace view {{ tieout.ops('_stage_loads') }} as {{ definition }};
    {% endif %}
{% endmacro %}


{% macro ledger(name) %}
    {% set columns = caller() %}
    {% if 'ops.' ~ name not in tieout.standing() %}
        create table if not exists {{ tieout.ops(name) }} ({{ columns }})
        {{ "with (partitioning = array['feed'])" if target.type == 'trino' }};
    {% endif %}
{% endmacro %}


{#- The wall clock as a literal: `now()` stands still for the length of a transaction. -#}
{% macro this_moment() -%}
    timestamp '{{ modules.datetime.datetime.now(modules.pytz.utc).replace(tzinfo=none) }}'
{%- endmacro %}
