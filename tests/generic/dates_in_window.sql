{#- Each date is at or after `window_start` and before `window_end`. Both are SQL, and may name columns. -#}
{% test dates_in_window(model, column_name=none, window_start='window_start', window_end='window_end') %}
    {{ tieout.needs('dates_in_window', {'column_name': column_name}) }}
    select *
    from {{ model }}
    where case when {{ column_name }} >= ({{ window_start }}) and {{ column_name }} < ({{ window_end }}) then 0 else 1 end = 1
{% endtest %}
