{#-
    Runs a Python step of tieout. The step gets its context as a DuckDB variable and makes its own
    relation. It reports a fault the same way, so that users get a message and not a traceback.
    Trino runs no Python, so there `tieout run` does: see src/tieout/engines/trino/build.py.
-#}
{% materialization tieout_step, default, supported_languages=['python'] %}
    {{ return(tieout.nothing_to_build()) if model.name == 'tieout_feeds' and not tieout.loads_feeds() }}
    {% if target.type == 'trino' and adapter.tieout_step is not defined %}
        {{ exceptions.raise_database_error(
            "Trino cannot run the Python steps that land and judge files, so no feed was changed. "
            ~ "In place of dbt " ~ flags.WHICH ~ ", with any of its options, run: tieout run --target " ~ target.name
        ) }}
    {% endif %}
    {% if model.name == 'tieout_feeds' %}
        {% set missing = tieout.create_ledgers() ~ (tieout.missing_functions() if target.type == 'duckdb' else '') %}
        {% do run_query(missing) if missing | trim %}
        {#- For the end of this build, which asks whether there are ledgers. -#}
        {% do tieout.standing().update({'ops._events': ''}) %}
    {% endif %}

    {% set context = tojson(tieout.step_context()) %}
    {% set question = "select getvariable('tieout_fault'), getvariable('tieout_drop'), getvariable('tieout_made')" %}
    {% if target.type == 'trino' %}
        {% set fault, dropped, made = adapter.tieout_step(compiled_code, context, question) %}
        {% call noop_statement('main', 'OK') %}{{ compiled_code }}{% endcall %}
    {% else %}
        {% do run_query('set variable tieout_context = ' ~ tieout.literal(context)) %}
        {% call statement('main', language='python') -%}
{{ compiled_code }}

def materialize(result, session):
    """The step has made its relation already."""
        {%- endcall %}
        {% set fault, dropped, made = run_query(question)[0] %}
    {% endif %}

    {% if fault %}
        {{ exceptions.raise_database_error(fault) }}
    {% endif %}
    {% do tieout.standing().update({made: ''}) if made %}
    {#- Dropped here and not in Python, so that dbt's list of relations stays true. -#}
    {% for prefix in (dropped or '').split() %}
        {% set relation = tieout.part(prefix, model.name.partition('_')[2]) %}
        {% do drop_relation_if_exists(load_relation(relation) if relation else none) %}
    {% endfor %}
    {{ return({'relations': [this.incorporate(type='view')]}) }}
{% endmaterialization %}


{% macro step_context() %}
    {% set given = {} %}
    {% for name, value in invocation_args_dict.get('vars', {}).items() if name in ('tieout_archive', 'tieout_hive_catalog', 'tieout_shared_folder') %}
        {% do given.update({name: value}) %}
    {% endfor %}
    {% set context = {
        'version': '0.3.0',
        'run_id': invocation_id,
        'this': this.render(),
        'ops': tieout.ops(''),
        'warehouse': target.path if target.type == 'duckdb' else 'the catalog ' ~ target.database,
        'target': {'name': target.name, 'profile': target.profile_name, 'type': target.type},
        'options': {'profiles_dir': flags.PROFILES_DIR | string, 'vars': given},
        'project': tieout.project_folder(),
        'state': tieout.state_folder(),
        'trial': fromjson(env_var('TIEOUT_TRIAL', 'null')),
        'is_empty': flags.EMPTY or invocation_args_dict.get('sample') is not none,
        'takes_nothing': env_var('TIEOUT_TAKES_NOTHING', '') != '',
        'is_full_refresh': flags.FULL_REFRESH,
        'reload': tieout.listed(var('tieout_reload', none)) + fromjson(env_var('TIEOUT_RELOAD', '[]')),
        'declarations': tieout.declarations(),
        'models': graph.nodes.values() | selectattr('resource_type', 'equalto', 'model') | map(attribute='name') | list,
    } %}
    {% if model.name != 'tieout_feeds' %}
        {% set name = model.name.partition('_')[2] %}
        {% set records = tieout.part('records', name) %}
        {% do context.update({
            'rules': tieout.feed(name).rules,
            'rules_changed': tieout.rules_changed(name),
            'outcomes': tieout.staged_outcomes(name, tieout.part('outcomes', name)) | string if model.name.startswith('judged') else '',
            'has_records': records is not none and load_relation(records) is not none,
            'tables': tieout.input_tables(),
            'cutoff': (env_var('TIEOUT_CUTOFF', '') or var('tieout_cutoff', none) or run_started_at) | string,
            'rebase': fromjson(env_var('TIEOUT_REBASE', '{}')),
            'skips_tables': var('tieout_skip_tables', false) | string | lower == 'true',
        }) %}
        {% if target.type == 'trino' and tieout.declaration(name).settings.get('table') %}
            {#- A table is read in a local DuckDB. This `target` is the node's own copy. -#}
            {% do target.update({'type': 'duckdb'}) %}
            {% do context.update({'functions': tieout.create_functions()}) %}
            {% do target.update({'type': 'trino'}) %}
        {% endif %}
    {% endif %}
    {{ return(context) }}
{% endmacro %}


{#- The seeds, models and sources that this step refers to, by the name that `table` uses for them. -#}
{% macro input_tables() %}
    {% set tables = {} %}
    {% for id in model.depends_on.nodes %}
        {% set node = graph.nodes.get(id) or graph.sources[id] %}
        {% set name = node.source_name ~ '.' ~ node.name if node.resource_type == 'source' else node.name %}
        {% do tables.update({name: {
            'relation': node.relation_name,
            'seed_file': node.root_path ~ '/' ~ node.original_file_path if node.resource_type == 'seed' else none,
        }}) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}
