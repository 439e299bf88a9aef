{#- The table has as many rows as its source, and its captured inserts, updates and deletes explain them. -#}
{% test counts_reconcile(
    model, compare_model=none, changes=none, before=none,
    operation='operation', inserted='insert', updated='update', deleted='delete'
) %}
    {{ tieout.needs('counts_reconcile', {'compare_model': compare_model, 'changes': changes}) }}
    with counts as (
        select
            (select count(*) from {{ compare_model }}) as source_rows,
            (select count(*) from {{ model }}) as target_rows,
            {{ '(select count(*) from ' ~ before ~ ')' if before else 0 }} as rows_before,
            {%- for name, values in [('inserts', inserted), ('updates', updated), ('deletes', deleted)] %}
            count(case when {{ operation }} in (
                {%- for value in tieout.listed(values) %}{{ tieout.literal(value) }}{{ ', ' if not loop.last }}{% endfor -%}
            ) then 1 end) as {{ name }},
            {%- endfor %}
            count(*) as captured
        from {{ changes }}
    )

    select 'target rows differ from source rows' as fault, counts.* from counts
    where target_rows <> source_rows
    union all
    select 'rows before, plus inserts, less deletes, differ from target rows' as fault, counts.* from counts
    where rows_before + inserts - deletes <> target_rows
    union all
    select 'a change is no insert, update or delete' as fault, counts.* from counts
    where inserts + updates + deletes <> captured
{% endtest %}
