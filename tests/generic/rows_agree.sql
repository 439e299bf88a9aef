{#- In these `columns` the table has the rows that `compare_model` has, and no others. Copies count, and nulls are equal. -#}
{% test rows_agree(model, compare_model=none, columns=[]) %}
    {%- do tieout.needs('rows_agree', {'compare_model': compare_model, 'columns': columns}) %}
    {%- set columns = tieout.listed(columns) %}
    select {{ columns | join(', ') }}, sum(_weight) as surplus_in_table
    from (
        select {{ columns | join(', ') }}, 1 as _weight from {{ model }} as actual_rows
        union all
        select {{ columns | join(', ') }}, -1 from {{ compare_model }} as expected_rows
    ) as both_sides
    group by {{ columns | join(', ') }}
    having sum(_weight) <> 0
{% endtest %}
