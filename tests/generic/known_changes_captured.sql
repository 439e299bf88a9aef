{#- Every row of `compare_model`, a sample of known changes, is among the captured ones. -#}
{% test known_changes_captured(model, compare_model=none, columns=[]) %}
    {{ tieout.needs('known_changes_captured', {'compare_model': compare_model, 'columns': columns}) }}
    {{ tieout.known_changes_captured(model, compare_model, tieout.listed(columns)) }}
{% endtest %}
