{#- A table, view or function of the `ops` schema. -#}
{% macro ops(name) -%}
    {{ adapter.quote(target.database) }}.{{ adapter.quote(tieout.ops_schema()) }}.{{ name }}
{%- endmacro %}


{#- What the project calls it. In a unit test and at parse time `graph` is empty. -#}
{% macro ops_schema() %}
    {% set node = graph.get('nodes', {}).get('model.tieout.tieout_feeds') %}
    {{ return(node.schema if node else tieout.generate_schema_name('ops', dict(
        model, resource_type='model', package_name='tieout', name='tieout_feeds', fqn=['tieout', 'tieout_feeds'], path='tieout_feeds.py'
    )) | trim) }}
{% endmacro %}


{#- `ref`, but whole under --empty and --sample, which must not empty a feed or pass for a load. -#}
{% macro input(name) -%}
    {{ ref(name).render() }}
{%- endmacro %}


{#- One of a feed's relations, for hooks and tests that must not add an edge to the graph. -#}
{% macro part(prefix, feed_name) %}
    {% set kind = 'snapshot' if prefix == 'snap' else 'model' %}
    {% set node = graph.get('nodes', {}).get([kind, model.package_name, prefix ~ '_' ~ feed_name] | join('.')) %}
    {{ return(api.Relation.create(node.database, node.schema, node.alias) if node else none) }}
{% endmacro %}


{% macro literal(text) -%}
    '{{ text | replace("'", "''") }}'
{%- endmacro %}


{#- Quoted column names, comma-separated, each with `prefix` before it. -#}
{% macro names(columns, prefix='') -%}
    {% for column in columns %}{{ prefix }}{{ column.sql }}{{ ', ' if not loop.last }}{% endfor %}
{%- endmacro %}


{#- The project's own macro names the schema. Under dbt's it is `ops` itself, not `<target schema>_ops`. -#}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {%- set own = context.get(project_name, {}).get('generate_schema_name') if project_name != 'tieout' else none -%}
    {%- set chosen = own or adapter.dispatch('generate_schema_name', 'dbt') -%}
    {%- set is_stock = chosen.macro.package_name in ('dbt', 'dbt_' ~ target.type) -%}
    {{ 'ops' if is_stock and custom_schema_name == 'ops' else chosen(custom_schema_name, node) }}
{%- endmacro %}
