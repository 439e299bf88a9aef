{#- Each date is at or after `window_start` and before `window_end`. Both are SQL, and may name columns. -#}
{% test dates_in_window(model, column_name=none, window_start='window_start', window_end='window_end') %}
    {{ tieout.needs('dates_in_window', {'column_name': column_name}) }}
    {{ tieout.dates_in_window(model, column_name, window_start, window_end) }}
{% endtest %}
