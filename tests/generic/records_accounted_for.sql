{#- Every record that came in has exactly one of the six outcomes, in rows and in money. -#}
{% test records_accounted_for(model, feed=none, compare_model=none, outcome='outcome', totals=[], group_by=[]) %}
    {% if feed %}
        {% set feed = tieout.feed(feed) %}
        {% set size = "select coalesce(sum(row_count), 0) from " ~ tieout.ops('_deliveries') ~ " where feed = '" ~ feed.name ~ "'" %}
        {{ tieout.unaccounted_loads(feed, audit=model if execute and tieout.checks_whole(feed, size) else none) }}
    {% else %}
        {{ tieout.needs('records_accounted_for', {'compare_model': compare_model}) }}
        {% set labelled = "select * from " ~ model ~ " where " ~ outcome ~ " in ('" ~ tieout.outcome_names() | join("', '") ~ "')" %}
        {{ tieout.control_total(labelled, 'select * from ' ~ compare_model, tieout.listed(totals), tieout.listed(group_by)) }}
    {% endif %}
{% endtest %}
