{#- Rows and totals equal those of `compare_model`, or of a feed's winning records, in every group. -#}
{% test control_total(model, feed=none, compare_model=none, totals=[], group_by=[]) %}
    {% if feed %}
        {% set feed = tieout.feed(feed) %}
        {{ tieout.if_checked_whole(feed, tieout.feed_control_total(feed, model, tieout.all_winners(feed), tieout.listed(group_by))) }}
    {% else %}
        {{ tieout.needs('control_total', {'compare_model': compare_model}) }}
        {{ tieout.control_total('select * from ' ~ model, 'select * from ' ~ compare_model, tieout.listed(totals), tieout.listed(group_by)) }}
    {% endif %}
{% endtest %}
