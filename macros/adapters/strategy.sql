{#- For the example. `tieout init` gives a project its own, since dbt looks for a strategy in no package. -#}
{% macro get_incremental_tieout_merge_sql(arguments) %}{{ return(tieout.merge_by_key(arguments)) }}{% endmacro %}
