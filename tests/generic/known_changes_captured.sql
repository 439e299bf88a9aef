{#- Every row of `compare_model`, a sample of known changes, is among the captured ones. An empty sample proves nothing, and fails. -#}
{% test known_changes_captured(model, compare_model=none, columns=[]) %}
    {{ tieout.needs('known_changes_captured', {'compare_model': compare_model, 'columns': columns}) }}
    {%- set columns = tieout.listed(columns) %}
    {%- set names = columns | join(', ') %}
    select 'not captured' as fault, {{ names }}
    from ({{ tieout.test_rows_agree(model, compare_model, columns) }}) as differences
    where surplus_in_table < 0
    union all
    select 'the sample is empty' as fault{% for _ in columns %}, null{% endfor %}
    from (select count(*) as listed from {{ compare_model }}) as sample_size
    where listed = 0
{% endtest %}
