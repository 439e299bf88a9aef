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
        semi join ({{ deliveries }}) using (delivery_id, step)
        where outcome in ('{{ tieout.outcome_names() | join("', '") }}')
    {%- endset -%}
    {%- set in_files -%}
        select delivery_id, 'rows' as measure, row_count as figure from ({{ deliveries }})
        union all
        select delivery_id, unnest(map_keys(totals)), unnest(map_values(totals)) from ({{ deliveries }})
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
            ~ ' semi join (' ~ published ~ ') using (delivery_id, step) where total_name is null',
        ['figure'], ['delivery_id', 'outcome'], count_rows=false
    ) }})
    {%- endif %}
{%- endmacro %}


{#- This build's row of the publish log, if opening figures and movements do not give the closing ones. -#}
{% macro unbalanced_publish(feed) -%}
    select rows_before, rows_inserted, rows_removed, rows_after, totals
    from {{ tieout.ops('_publishes') }}
    where feed = '{{ feed.name }}' and run_id = '{{ invocation_id }}' and (
        rows_before + rows_inserted - rows_removed <> rows_after
        or len(list_filter(map_values(totals), lambda t: t.opening + t.inserted + t.updated - t.removed <> t.closing)) > 0
    )
{%- endmacro %}
