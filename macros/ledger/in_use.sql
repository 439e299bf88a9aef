{#- False in a project that installed the package for its generic tests alone. -#}
{% macro loads_feeds() %}
    {% set steps = graph.nodes.values() | selectattr('config.materialized', 'equalto', 'tieout_step') %}
    {{ return(steps | list | length > 1 or tieout.declarations() or tieout.has_ledgers()) }}
{% endmacro %}


{% macro has_ledgers() %}
    {{ return('ops._events' in tieout.standing()) }}
{% endmacro %}


{% macro nothing_to_build() %}
    {% call noop_statement('main', 'no feeds') %}{% endcall %}
    {{ return({'relations': []}) }}
{% endmacro %}
