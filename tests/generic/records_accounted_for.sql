{#- Every record that came in has exactly one of the six outcomes, in rows and in money. -#}
{% test records_accounted_for(model, feed=none, compare_model=none, outcome='outcome', totals=[], group_by=[]) %}
    {% if feed %}
        {% set feed = tieout.feed(feed) %}
        {% set size = "select coalesce(sum(row_count), 0) from " ~ tieout.ops('_deliveries') ~ " where feed = '" ~ feed.name ~ "'" %}
        {% set published %}
            select delivery_id, loads.added_step as step, deliveries.row_count, deliveries.totals
            from ({{ tieout.loads(feed, 'published') }} and is_in_force) as loads
            inner join {{ tieout.ops('_deliveries') }} as deliveries using (delivery_id)
        {% endset %}
        {% set counts = tieout.ops('_counts') ~ ' inner join (' ~ published ~ ') as published using (delivery_id, step)' %}
        {% set counted %}
            select delivery_id, coalesce({{ tieout.measure(feed, 'total_name', 'currency') }}, 'rows') as measure, case when total_name is null then records else amount end as figure
            from {{ counts }} where outcome in ('{{ tieout.outcome_names() | join("', '") }}')
        {% endset %}
        {% set in_files %}
            select delivery_id, 'rows' as measure, row_count as figure from ({{ published }}) as published
            union all
            select delivery_id, total.name, total.amount
            from ({{ published }}) as published cross join {{ tieout.dialect().map_entries | replace('%(map)s', 'totals') }} as total (name, amount)
        {% endset %}
        -- The outcomes add up to the rows and totals that the reader took from each file.
        select * from ({{ tieout.test_control_total(
            '(' ~ counted ~ ')', none, '(' ~ in_files ~ ')', ['figure'], ['delivery_id', 'measure'], count_rows=false
        ) }}) as unaccounted
        {% if tieout.checks_whole(feed, size) %}
        union all
        -- And the audit shows those counts.
        select * from ({{ tieout.test_control_total(
            '(select delivery_id, outcome, 1 as figure from ' ~ model ~ ')', none,
            '(select delivery_id, outcome, records as figure from ' ~ counts ~ ' where total_name is null)',
            ['figure'], ['delivery_id', 'outcome'], count_rows=false
        ) }}) as unaudited
        {% endif %}
    {% else %}
        {{ tieout.needs('records_accounted_for', {'compare_model': compare_model}) }}
        {% set labelled = "(select * from " ~ model ~ " where " ~ outcome ~ " in ('" ~ tieout.outcome_names() | join("', '") ~ "'))" %}
        {{ tieout.test_control_total(labelled, none, compare_model, totals, group_by) }}
    {% endif %}
{% endtest %}
