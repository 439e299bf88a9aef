{#- Every source table that has `meta.tieout`, as written. Python validates these. -#}
{% macro declarations() %}
    {% set found = [] %}
    {% for source in (graph.get('sources', {}).values() if execute else []) if 'tieout' in source.config.meta %}
        {% set columns = [] %}
        {% for column in source.columns.values() %}
            {% do columns.append({
                'name': column.name,
                'data_type': column.get('data_type'),
                'settings': column.config.meta.get('tieout', {}),
            }) %}
        {% endfor %}
        {% do found.append({
            'name': source.name,
            'path': source.original_file_path,
            'settings': source.config.meta.tieout,
            'columns': columns,
        }) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{#- One declaration. Sources are unknown while dbt parses, so a blank one stands in until it runs. -#}
{% macro declaration(name) %}
    {% if not execute %}
        {{ return({'name': name, 'settings': {}, 'columns': []}) }}
    {% endif %}
    {% for declared in tieout.declarations() if declared.name == name %}
        {{ return(declared) }}
    {% endfor %}
    {{ exceptions.raise_compiler_error(
        "No source table named " ~ name ~ " has config.meta.tieout. Declare that feed, or delete its models."
    ) }}
{% endmacro %}
