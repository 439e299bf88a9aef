{% macro version() %}{{ return('0.3.0') }}{% endmacro %}

{#- Whether the project has the macro that `tieout init` writes. Without it the package is its generic tests, and makes nothing. -#}
{% macro loads_feeds() %}{{ return(target.type in ('duckdb', 'postgres', 'trino') and 'get_incremental_tieout_merge_sql' in context.get(project_name, {})) }}{% endmacro %}

{#- What a feed's SQL waits for. On a server it has landed before dbt starts. -#}
{% macro after_landing(name) %}
    {{ exceptions.raise_compiler_error('The project lacks macros/tieout_merge.sql. Nothing was changed. Run: tieout upgrade') if not tieout.loads_feeds() }}
    {{ return(ref('landed_' ~ name).render() if tieout.dialect().runs_python else ref('tieout', 'tieout_open_items').render()) }}
{% endmacro %}

{#- The hooks of a Python model, which hand it the build and raise its fault. See src/tieout/steps.py. -#}
{% macro start_landing() %}
    {% if not execute or not tieout.loads_feeds() %}{{ return('') }}{% endif %}
    {% set inputs, given = [], {} %}
    {% for id in model.depends_on.nodes %}
        {% do inputs.append(dict((graph.nodes.get(id) or graph.sources[id]).items()
            | selectattr(0, 'in', ['resource_type', 'source_name', 'name', 'relation_name', 'root_path', 'original_file_path']))) %}
    {% endfor %}
    {% for name, value in invocation_args_dict.get('vars', {}).items() %}{% do given.update({name: value if value is mapping or value is sequence else value | string}) if value is not none %}{% endfor %}
    set variable tieout_build = {{ tieout.literal(tojson({
        'version': tieout.version(), 'run_id': invocation_id, 'started_at': run_started_at | string, 'inputs': inputs,
        'project': tieout.project_folder(), 'profiles_dir': flags.PROFILES_DIR | string, 'profile': target.profile_name,
        'target': target.name, 'catalog': target.database, 'ops': tieout.ops_schema(),
        'context': {
            'declarations': tieout.declarations(), 'target_schema': target.schema, 'variables': given,
            'is_full_refresh': flags.FULL_REFRESH, 'is_empty': flags.EMPTY or invocation_args_dict.get('sample') is not none,
            'names_target': invocation_args_dict.get('target') is not none,
        },
    })) }}
{% endmacro %}

{% macro end_landing() %}
    {% set fault = tieout.value_of("select getvariable('tieout_fault')") if execute %}
    {{ exceptions.raise_database_error(fault) if fault }}
{% endmacro %}
{% macro drop_this() %}drop table {{ this }}{% endmacro %}

{#- dbt stays in the folder where it was started, which need not be this one. -#}
{% macro project_folder() %}{{ return(invocation_args_dict.get('project_dir', '.') | string) }}{% endmacro %}

{#- No table is built under another declaration or release than the one that its records landed under. -#}
{% macro insist_on_landed(name) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set landed_as, version = run_query('select max(landed_as), max(version) from ' ~ tieout.ops('_feeds') ~ " where feed = '" ~ name ~ "'")[0] %}
    {% set landed, declared = fromjson(landed_as or '{}'), fromjson(tojson(tieout.declaration(name))) %}
    {{ exceptions.raise_compiler_error('tieout ' ~ version ~ ' landed the feeds, but the dbt package here is ' ~ tieout.version() ~ '. Where they land, run `tieout init` '
        ~ 'and `tieout land`, and commit what changes.') if version and version != tieout.version() }}
    {% set is_landed = (landed.get('settings'), landed.get('columns')) == (declared.settings, declared.columns) %}
    {{ exceptions.raise_compiler_error('The feed ' ~ name ~ ' has not landed under its present declaration, so its tables were left as they are. '
        ~ ('Run: tieout run --target ' ~ target.name if tieout.dialect().runs_python else 'Where the feeds land, run: tieout land')) if not is_landed }}
{% endmacro %}

{% macro build_command() %}tieout run{{ ' --target ' ~ target.name if invocation_args_dict.get('target') or not tieout.dialect().runs_python }}{% endmacro %}
