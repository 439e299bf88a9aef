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
    {% set definition = tieout.marked_view('ops._target', query, target.schema) %}
    {% if definition %}
        {% set fault = tieout.claim_fault(places) %}
        {% if fault %}
            {#- So that the end of this build logs nothing in another's ledgers. -#}
            {% do tieout.standing().pop('ops._events', none) %}
            {{ exceptions.raise_database_error(fault) }}
        {% endif %}
        create or replace view {{ tieout.ops('_target') }} as {{ definition }};
    {% endif %}
{% endmacro %}


{% macro claim_fault(places) %}
    {% set marked %}
        select table_schema, bool_or(table_name = '_target') from information_schema.tables
        where lower(table_catalog) = {{ tieout.literal(target.database | lower) }}
        group by table_schema having bool_or(table_name = '_warehouse')
    {% endset %}
    {% set own, is_new = tieout.ops_schema(), 'ops._warehouse' not in tieout.standing() %}
    {% set keep_apart = ". Nothing was changed. Have generate_schema_name keep both their logs and their models apart, or give each target its own "
        ~ ('catalog.' if target.type == 'trino' else 'DuckDB file.') %}
    {% for schema, has_target in run_query(marked).rows %}
        {% set there = adapter.quote(target.database) ~ '.' ~ adapter.quote(schema) %}
        {% set built_for = run_query('select * from ' ~ there ~ '._warehouse').rows | map(attribute='target_schema') | first %}
        {% set is_own = schema | lower == own | lower %}
        {% set left_behind = "The logs of these feeds are in the schema " ~ schema ~ ", and the project now names it " ~ own
            ~ ". Nothing was changed. To move them, run: tieout upgrade --target " ~ target.name %}
        {% if is_own and built_for != target.schema %}
            {{ return("The logs in " ~ schema ~ " belong to the target with schema " ~ built_for ~ ", and this one has schema " ~ target.schema ~ keep_apart) }}
        {% endif %}
        {{ return(left_behind) if is_new and built_for == target.schema and not has_target }}
        {% set theirs = run_query('select * from ' ~ there ~ '._target').rows if has_target else [] %}
        {% for owner, name, table_schema, table_name in theirs if name in places and name != model.name %}
            {% set is_same_table = places[name] == (table_schema, table_name) %}
            {% if owner != target.name and is_own != is_same_table %}
                {% set shared = "the logs in " ~ schema if is_own else table_schema ~ "." ~ table_name %}
                {{ return("The targets " ~ owner ~ " and " ~ target.name ~ " would share " ~ shared ~ keep_apart) }}
            {% endif %}
            {{ return(left_behind) if is_new and is_same_table }}
        {% endfor %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
