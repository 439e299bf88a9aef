{#- The table has as many rows as its source, and its captured inserts, updates and deletes explain them. -#}
{% test counts_reconcile(
    model, compare_model=none, changes=none, before=none,
    operation='operation', inserted='insert', updated='update', deleted='delete'
) %}
    {{ tieout.needs('counts_reconcile', {'compare_model': compare_model, 'changes': changes}) }}
    {{ tieout.counts_reconcile(
        model, compare_model, changes, before, operation, {'inserts': inserted, 'updates': updated, 'deletes': deleted}
    ) }}
{% endtest %}
