{% macro outcome_names() %}
    {{ return(['loaded', 'rejected', 'duplicate', 'superseded', 'held', 'excluded']) }}
{% endmacro %}


{#-
    Deliveries whose six outcomes do not add up to the rows and totals that Python took from the
    file. `deliveries` gives delivery_id, step, row_count and totals.
-#}
{% macro unaccounted(deliveries) -%}
    {%- set counted -%}
        select
            delivery_id,
            coalesce(total_name, 'rows') as measure,
            case when total_name is null then records else amount end as figure
        from {{ tieout.ops('_counts') }}
        inner join (select delivery_id, step from ({{ deliveries }})) as wanted using (delivery_id, step)
        where outcome in ('{{ tieout.outcome_names() | join("', '") }}')
    {%- endset -%}
    {%- set in_files -%}
        select delivery_id, 'rows' as measure, row_count as figure from ({{ deliveries }})
        union all
        select delivery_id, total.name, total.amount from ({{ deliveries }}) cross join {{ tieout.map_entries('totals', 'total (name, amount)') }}
    {%- endset -%}
    {{ tieout.control_total(counted, in_files, ['figure'], ['delivery_id', 'measure'], count_rows=false) }}
{%- endmacro %}


{% macro unaccounted_work(feed) -%}
    {{ tieout.unaccounted("select * from " ~ tieout.ops('_work') ~ " where feed = '" ~ feed.name ~ "' and not is_neighbour") }}
{%- endmacro %}


{#- The same for every published delivery. With `audit`, that view must show the logged counts too. -#}
{% macro unaccounted_loads(feed, audit=none) -%}
    {%- set published -%}
        select delivery_id, loads.added_step as step, deliveries.row_count, deliveries.totals
        from ({{ tieout.loads(feed, 'published') }} and is_in_force) as loads
        inner join {{ tieout.ops('_deliveries') }} as deliveries using (delivery_id)
    {%- endset -%}
    select * from ({{ tieout.unaccounted(published) }})
    {%- if audit %}
    union all
    select * from ({{ tieout.control_total(
        'select delivery_id, outcome, 1 as figure from ' ~ audit,
        'select delivery_id, outcome, records as figure from ' ~ tieout.ops('_counts')
            ~ ' inner join (' ~ published ~ ') as published using (delivery_id, step) where total_name is null',
        ['figure'], ['delivery_id', 'outcome'], count_rows=false
    ) }})
    {%- endif %}
{%- endmacro %}


{#- The movements of a publish, if they do not lead from its opening figures to its closing ones. -#}
{% macro unbalanced(feed, movements) -%}
    select *
    from {{ movements }}
    where rows_before + rows_inserted - rows_removed <> rows_after
        {%- for total in tieout.logged_totals(feed) %}
        or {{ tieout.movement(total, 'opening') }} + {{ tieout.movement(total, 'inserted') }} + {{ tieout.movement(total, 'updated') }}
            - {{ tieout.movement(total, 'removed') }} <> {{ tieout.movement(total, 'closing') }}
        {%- endfor %}
{%- endmacro %}
