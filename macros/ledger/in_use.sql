{#- False in a project that installed the package for its generic tests alone. -#}
{% macro loads_feeds() %}
    {% set steps = graph.nodes.values() | selectattr('config.materialized', 'equalto', 'tieout_step') %}
    {{ return(tieout.declarations() or steps | list | length > 1 or tieout.has_ledgers()) }}
{% endmacro %}


{% macro nothing_to_build() %}
    {% call noop_statement('main', 'no feeds') %}{% endcall %}
    {{ return({'relations': []}) }}
{% endmacro %}


{#- A view, but only where there are feeds: another project may have its own use for the schema `ops`. -#}
{% materialization tieout_log, adapter='duckdb' %}
    {{ return(dbt.materialization_view_duckdb() if tieout.loads_feeds() else tieout.nothing_to_build()) }}
{% endmaterialization %}
