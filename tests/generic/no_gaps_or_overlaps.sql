{#- In each group, every half-open window starts exactly where the one before it ended. -#}
{% test no_gaps_or_overlaps(model, window_start='window_start', window_end='window_end', group_by=[]) %}
    {{ tieout.no_gaps_or_overlaps(model, window_start, window_end, tieout.listed(group_by)) }}
{% endtest %}
