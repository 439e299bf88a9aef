{#- By name, where the feeds' models, the models that feeds read, and ops.feeds are: the rows of ops._target, by which commands find them. -#}
{% macro places() %}
    {% set places, feeds = {}, tieout.declarations() %}
    {% set names, inputs = feeds | map(attribute='name') | list, modules.re.findall('\\w+', feeds | map(attribute='settings.table') | join(' ')) %}
    {% for node in graph.get('nodes', {}).values() if node.resource_type in ('model', 'snapshot') %}
        {% if node.unique_id == 'model.tieout.tieout_feeds' or node.name.partition('_')[2] in names or node.name in inputs or node.name.startswith('breaks_') %}
            {% do places.update({node.name: [node.schema | lower, node.alias | lower, node.relation_name or '']}) %}
        {% endif %}
    {% endfor %}
    {{ return(places) }}
{% endmacro %}

{#- Before the first model writes, make sure that each table has one set of ledgers. -#}
{% macro claim_ledgers() %}
    {% if not execute or not tieout.loads_feeds() %}{{ return('') }}{% endif %}
    {{ exceptions.raise_database_error("A `+materialized` directly under `models:` in dbt_project.yml overrides every package's own. "
        ~ "Move it one level down, under your project's name.") if model.name == 'tieout_target' and config.get('materialized') != 'view' }}
    {{ return('') if model.name == 'tieout_target' and tieout.dialect().runs_python }}
    {% set own, places, feeds = tieout.ops_schema(), tieout.places(), tieout.declarations() | map(attribute='name') | list %}
    {% set marked = run_query("select lower(table_schema), bool_or(table_name = '_target') from " ~ tieout.dialect().tables ~ ' where lower(table_catalog) = '
        ~ tieout.literal(target.database | lower) ~ " group by table_schema having bool_or(table_name = '_warehouse')") %}
    {% set is_new, faults = own | lower not in marked.columns[0].values(), [] %}
    {% set keep_apart = ". Nothing was changed. Have generate_schema_name keep both their logs and their models apart, as tieout's docs/own-feed.md shows, or give each target its own " ~ tieout.dialect().database ~ '.' %}
    {% for schema, has_target in marked.rows %}
        {% set there, is_own = adapter.quote(target.database) ~ '.' ~ adapter.quote(schema), schema == own | lower %}
        {% set built_for = tieout.value_of('select max(target_schema) from ' ~ there ~ '._warehouse') %}
        {% set left_behind = "The logs of these feeds are in the schema " ~ schema ~ ", and the project now names it " ~ own
            ~ ". Nothing was changed. To move them, run: tieout upgrade --target " ~ target.name %}
        {% do faults.append("The logs in " ~ schema ~ " belong to the target with schema " ~ built_for ~ ", and this one has schema " ~ target.schema ~ keep_apart) if is_own and built_for != target.schema %}
        {% do faults.append("The warehouse was written by an earlier tieout. Nothing was changed. Run: tieout upgrade --target " ~ target.name) if is_own and tieout.value_of('select max(format) from ' ~ there ~ '._warehouse') < 2 %}
        {% do faults.append(left_behind) if is_new and built_for == target.schema and not has_target %}
        {% for row in (run_query('select * from ' ~ there ~ '._target') if has_target else []) if row.model_name in places and row.model_name.partition('_')[2] in feeds %}
            {% set is_same_table = places[row.model_name][:2] == [row.table_schema, row.table_name] %}
            {% set shared = "the logs in " ~ schema if is_own else row.table_schema ~ "." ~ row.table_name %}
            {% do faults.append("The targets " ~ row.target_name ~ " and " ~ target.name ~ " would share " ~ shared ~ keep_apart) if row.target_name != target.name and is_own != is_same_table %}
            {% do faults.append(left_behind) if is_new and is_same_table %}
        {% endfor %}
    {% endfor %}
    {{ exceptions.raise_database_error(faults[0]) if faults }}
{% endmacro %}

{#- Each declared feed has the models that its `publish` calls for. -#}
{% macro insist_on_models() %}
    {{ exceptions.raise_database_error('Nothing has landed yet. Run: tieout land --target ' ~ target.name) if execute and not tieout.dialect().runs_python and '_feeds' not in tieout.ops_tables() }}
    {% set places = tieout.places() %}
    {% for declared in tieout.declarations() %}
        {% set name, table = declared.name, 'dim_' if declared.settings.publish == 'history' else 'fct_' %}
        {{ exceptions.raise_database_error('The feed ' ~ name ~ ' has no models yet. Run: tieout init') if 'stg_' ~ name not in places }}
        {{ exceptions.raise_database_error('The models of ' ~ name ~ ' do not fit `publish: ' ~ declared.settings.publish
            ~ '`. Delete them, its snapshot too if it has one, and run: tieout init') if table ~ name not in places }}
        {% for other in declared.settings.get('reconcile') or {} if 'breaks_' ~ name ~ '_' ~ other not in places %}
            {{ exceptions.raise_database_error('The reconciliation of ' ~ name ~ ' with ' ~ other ~ ' has no model yet. Run: tieout init') }}
        {% endfor %}
    {% endfor %}
{% endmacro %}
