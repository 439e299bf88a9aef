{#-
    The definition of each view, and a blank for each table, that stood when the build began, by
    `standing_name`. It is looked up once and kept in `graph`, the one thing that all nodes share.
-#}
{% macro standing() %}
    {% set key = 'tieout_standing_' ~ invocation_id %}
    {% if key not in graph %}
        {% set sql %}
            {% if target.type == 'trino' %}
                {% set catalog = adapter.quote(target.database) ~ '.information_schema' %}
                {% set nodes = graph.nodes.values() | selectattr('config.materialized', 'equalto', 'tieout_view') %}
                {% set schemas = (nodes | map(attribute='schema') | list + [tieout.ops_schema()]) | map('lower') | map('replace', "'", "''") | unique | join("', '") %}
                select table_schema, table_name, coalesce(view_definition, '')
                from (select * from {{ catalog }}.tables where table_schema in ('{{ schemas }}'))
                left join (select * from {{ catalog }}.views where table_schema in ('{{ schemas }}'))
                    using (table_schema, table_name)
            {% else %}
                {% set is_own = 'database_name = ' ~ tieout.literal(target.database) %}
                select schema_name, table_name, '' from duckdb_tables() where {{ is_own }}
                union all
                select schema_name, view_name, regexp_extract(sql, 'tieout_[0-9a-f]{32}')
                from duckdb_views() where {{ is_own }}
            {% endif %}
        {% endset %}
        {% set found = {} %}
        {% for schema, name, definition in run_query(sql).rows %}
            {% do found.update({tieout.standing_name(schema, name): definition}) %}
        {% endfor %}
        {% do graph.update({key: found}) %}
    {% endif %}
    {{ return(graph[key]) }}
{% endmacro %}


{#- `ops.<name>` is in this target's `ops` schema, whatever that is called, and in no other. -#}
{% macro standing_name(schema, name) %}
    {{ return(('ops' if schema | lower == tieout.ops_schema() | lower else '"' ~ schema | lower ~ '"') ~ '.' ~ name) }}
{% endmacro %}


{#-
    A view's query with a hash of it as an alias, which both engines keep and which leaves the
    comment to persist_docs. None if the view stands with that hash, which also covers `grounds`.
-#}
{% macro marked_view(name, query, grounds='') %}
    {% set mark = 'tieout_' ~ local_md5(query ~ grounds) %}
    {% if mark in (tieout.standing().get(name) or '') and not should_full_refresh() %}
        {{ return(none) }}
    {% endif %}
    {{ return('select * from (\n' ~ query ~ '\n) as ' ~ mark) }}
{% endmacro %}


{#- DuckDB's functions, unless each stands with the hash of all their definitions as its comment. -#}
{% macro missing_functions() %}
    {% set definitions = tieout.create_functions() %}
    {% set mark = local_md5(definitions) %}
    {% set names = modules.re.findall('create or replace macro (.*?"[.][a-z0-9_]+)[(]', definitions) %}
    {% set count %}
        select count(distinct function_name) from duckdb_functions()
        where database_name = {{ tieout.literal(target.database) }} and comment = '{{ mark }}'
            and lower(schema_name) = {{ tieout.literal(tieout.ops_schema() | lower) }}
    {% endset %}
    {% if not names or run_query(count)[0][0] != names | length %}
        {{ definitions }}
        {% for name in names %}comment on macro {{ name }} is '{{ mark }}';{% endfor %}
    {% endif %}
{% endmacro %}
