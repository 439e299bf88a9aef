{#- A table or view of the `ops` schema, whatever the project calls that. -#}
{% macro ops(name) %}{{ adapter.quote(target.database) }}.{{ adapter.quote(tieout.ops_schema()) }}.{{ name }}{% endmacro %}
{% macro ops_schema() %}{{ return(graph.get('nodes', {}).get('model.tieout.tieout_feeds', {}).get('schema', 'ops') if execute else 'ops') }}{% endmacro %}

{#- dbt's own list of relations lacks those that landing and hooks have made since it started. -#}
{% macro ops_tables() %}
    {% set own = 'lower(table_catalog) = ' ~ tieout.literal(target.database | lower) ~ ' and lower(table_schema) = ' ~ tieout.literal(tieout.ops_schema() | lower) %}
    {{ return(run_query('select lower(table_name) from ' ~ tieout.dialect().tables ~ ' where ' ~ own).columns[0].values()) }}
{% endmacro %}

{#- `ref` and `source`, but whole under --empty and --sample, which must not empty a feed or pass for a load. -#}
{% macro input(name) %}{{ ref(name).render() }}{% endmacro %}
{% macro landed(name) %}{% set table = source('landed', name) %}{{ (table.replace_path(schema=tieout.ops_schema(), identifier=table.identifier | lower) if table.schema else table).render() }}{% endmacro %}

{#- One of a feed's relations, for hooks and tests that must not add an edge to the graph. -#}
{% macro part(prefix, feed_name) %}
    {% set node = graph.get('nodes', {}).get(['snapshot' if prefix == 'snap' else 'model', model.package_name, prefix ~ '_' ~ feed_name] | join('.')) %}
    {{ return(api.Relation.create(node.database, node.schema, node.alias) if node else none) }}
{% endmacro %}

{% macro literal(text) %}'{{ text | replace("'", "''") }}'{% endmacro %}
{#- Quoted column names, comma-separated, each with `prefix` before it. -#}
{% macro names(columns, prefix='', between=', ') %}{% for column in columns %}{{ prefix }}{{ column.sql }}{{ between if not loop.last }}{% endfor %}{% endmacro %}
{% macro first_total(feed, prefix='') %}{{ prefix ~ feed.totals[0].sql if feed.totals else 'cast(null as integer)' }}{% endmacro %}
{% macro currency(feed) %}{{ feed.currency.sql if feed.currency else 'cast(null as varchar)' }}{% endmacro %}

{#- The project's own macro names the schema. Under dbt's it is `ops` itself, not `<target schema>_ops`. -#}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {%- set own = context.get(project_name, {}).get('generate_schema_name') if project_name != 'tieout' else none -%}
    {%- set chosen = own or adapter.dispatch('generate_schema_name', 'dbt') -%}
    {%- set is_stock = chosen.macro.package_name in ('dbt', 'dbt_' ~ target.type) -%}
    {{ 'ops' if is_stock and custom_schema_name == 'ops' else chosen(custom_schema_name, node) }}
{%- endmacro %}
