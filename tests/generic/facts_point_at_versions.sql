{#- Each fact points at a version of its key that covers its business date, or at the Unknown member. -#}
{% test facts_point_at_versions(model, feed) %}
    {% set feed = tieout.feed(feed) %}
    {% set failures %}
        {% for history in feed.lookups %}
            {{ tieout.facts_point_at_versions(feed, model, history) }}
            {{ 'union all' if not loop.last }}
        {% else %}
            select 1 as lookup where false
        {% endfor %}
    {% endset %}
    {{ tieout.if_checked_whole(feed, failures) }}
{% endtest %}
