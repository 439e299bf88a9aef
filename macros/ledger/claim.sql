{#-
    The view ops._target says which target the ledgers belong to, and where its feeds' models are.
    Commands find both by it. Before it changes, make sure that each table has one set of ledgers.
-#}
{% macro claim_ledgers() %}
    {% set places = {} %}
    {% for node in graph.nodes.values() if node.resource_type in ('model', 'snapshot') %}
        {% set landing = 'model.' ~ node.package_name ~ '.landed_' ~ node.name.partition('_')[2] %}
        {% if node.unique_id == model.unique_id or landing in graph.nodes %}
            {% do places.update({node.name: (node.schema | lower, node.alias | lower)}) %}
        {% endif %}
    {% endfor %}
    {% set query %}
        select * from (values
            {%- for name, place in places | dictsort %}
            ({% for text in (target.name, name) + place %}cast({{ tieout.literal(text) }} as varchar){{ ', ' if not loop.last }}{% endfor %}){{ ',' if not loop.last }}
            {%- endfor %}
        ) as places (target_name, model_name, table_schema, table_name)
    {% endset %}
    {% set definition = tieout.marked_view('ops._target', query) %}
    {% if definition and tieout.may_claim(places) %}
        create or replace view {{ tieout.ops('_target') }} as {{ definition }};
    {% endif %}
{% endmacro %}


{#- False if the ledgers are those of a target with another schema, which the Python step reports. -#}
{% macro may_claim(places) %}
    {% set marked %}
        select table_schema, bool_or(table_name = '_target') from information_schema.tables
        where lower(table_catalog) = {{ tieout.literal(target.database | lower) }}
        group by table_schema having bool_or(table_name = '_warehouse')
    {% endset %}
    {% set own = tieout.ops_schema() %}
    {% for schema, has_target in run_query(marked).rows %}
        {% set there = adapter.quote(target.database) ~ '.' ~ adapter.quote(schema) %}
        {% set is_alike = run_query('select * from ' ~ there ~ '._warehouse').rows | selectattr('target_schema', 'equalto', target.schema) | list %}
        {% set is_own = schema | lower == own | lower %}
        {{ return(false) if is_own and not is_alike }}
        {% set is_new = 'ops._warehouse' not in tieout.standing() %}
        {% set left_behind = "The logs of these feeds are in the schema " ~ schema ~ ", and the project now names it " ~ own
            ~ ". Nothing was changed. To move them, run: tieout upgrade --target " ~ target.name %}
        {{ exceptions.raise_database_error(left_behind) if is_new and is_alike and not has_target }}
        {% for owner, name, table_schema, table_name in (run_query('select * from ' ~ there ~ '._target').rows if has_target else []) if name in places and name != model.name %}
            {% set is_same_table = places[name] == (table_schema, table_name) %}
            {% if owner != target.name and is_own != is_same_table %}
                {{ exceptions.raise_database_error(
                    "The targets " ~ owner ~ " and " ~ target.name ~ " would share " ~ ("the logs in " ~ schema if is_own else table_schema ~ "." ~ table_name)
                    ~ ". Nothing was changed. Have generate_schema_name keep both their logs and their models apart, or give each a warehouse of its own."
                ) }}
            {% endif %}
            {{ exceptions.raise_database_error(left_behind) if is_new and is_same_table }}
        {% endfor %}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}
