{% macro default__dialect() %}
    {{ return({
        'runs_python': true, 'has_transactions': true, 'has_temp_tables': true, 'binds_views': false, 'needs_statistics': false, 'has_indexes': false,
        'database': 'DuckDB file',
        'kept': 'materialized', 'inlined': 'not materialized', 'row_id': 'rowid', 'cell': "json_extract_string(%s, '$[%d]')", 'split': 'split',
        'lacks': '%(value)s not in (%(query)s)', 'last_by': 'max_by(%(value)s, %(order)s) filter (where %(among)s)', 'matched': "nullif(regexp_extract(%s, %s, 1), '')",
        'as_total': 'try_cast(%(value)s as %(type)s)',
        'tables': 'information_schema.tables', 'lower': 'lower(%s)', 'upper': 'upper(%s)', 'uuid_of': 'cast(md5(%s) as uuid)',
        'between_zones': 'timezone(%(to)s, timezone(%(from)s, %(clock)s))', 'just_before': "(%s - interval '1 microsecond')",
        'map_entries': '(select unnest(map_keys(%(map)s)), unnest(map_values(%(map)s)))', 'no_values': 'null', 'near_end': '', 'count_to': 'select count(*) from %(table)s',
        'figures': 'coalesce(map(list(name order by name), list(row(opening, inserted, updated, removed, closing) order by name)), map())', 'closings': '(select unnest(map_keys(totals)), unnest(map_values(totals)).closing)',
        'few': 'select unnest(list(_key)) /* planner hint: few keys */ from (%s)',
    }) }}
{% endmacro %}

{% macro default__table_config(timed_by) %}{{ return({}) }}{% endmacro %}
{% macro default__as_text(sql, type) %}cast({{ sql }} as varchar){% endmacro %}

{% macro default__pieces(columns) -%}
    concat({% for column in columns %}{{ '\n        ' }}length({{ column.sql }}::varchar), if({{ column.sql }} is null, '-', ':'), {{ column.sql }}::varchar{{ ',' if not loop.last else '\n    ' }}{% else %}''{% endfor %})
{%- endmacro %}

{% macro default__packed(columns) -%}
    struct_pack({% for column in columns %}_{{ loop.index }} := {{ column.sql }}{{ ', ' if not loop.last }}{% else %}_0 := 0{% endfor %})
{%- endmacro %}

{% macro default__each_line(runs) %}select runs.*, unnest(generate_series(first_line, last_line)) as line from {{ runs }}{% endmacro %}

{% macro default__by_index(relation, column, values, timed_by, with_row_id) %}{{ relation }}{% endmacro %}
{% macro default__make_scratch(table, query) %}create or replace {{ 'temp ' if tieout.dialect().has_temp_tables }}table {{ table }} as {{ query }}{% endmacro %}
{% macro default__fail(message) %}select error({{ tieout.literal(message) }}){% endmacro %}

{#- By the row ids, which `take_turn` holds still. This takes a third of the time of a MERGE. -#}
{% macro default__upsert(feed, written, columns) %}
    delete from {{ this }} where rowid in (select _row from {{ tieout.scratch(feed, 'replaced') }});
    insert into {{ this }} ({{ columns | join(', ') }}) select {{ columns | join(', ') }} from {{ written }}
{% endmacro %}

{% macro default__replace_with(written) %}create or replace table {{ this }} as select * from {{ written }}{% endmacro %}
{% macro default__table_version() %}''{% endmacro %}

{#- Until a transaction has written, another thread's checkpoint may renumber its rows. Early landing leaves all merging of row groups to the next (operate/early.py). -#}
{% macro default__take_turn(feed) %}
    {% do tieout.run(('set max_vacuum_tasks = 0; ' if env_var('TIEOUT_LANDED', '{}') != '{}' else '') ~ 'delete from ' ~ tieout.ops('_progress') ~ ' where false') %}
{% endmacro %}

{% macro duckdb_files_wait(files, schedule) %}
    {{ return(false) if not files or '://' in files }}
    {% set waiting %}
        select count(*) from glob({{ tieout.literal(files if files.startswith('/') else tieout.unglobbed(tieout.project_folder()) ~ '/' ~ files) }}) as inbox
        {%- if schedule %} anti join {{ tieout.ops('_deliveries') }} as landed on contains(landed.file_name, parse_filename(inbox.file))
        where not regexp_matches(inbox.file, {{ tieout.literal(schedule.not_deliveries) }}){% endif %}
    {% endset %}
    {{ return(tieout.value_of(waiting)) }}
{% endmacro %}

{#- A copy of ops._state, for `tieout status` while the file is held. Landing makes the folder, so `dbt test` in a fresh checkout has none. -#}
{% macro export_state() %}
    {% set folder = tieout.project_folder() ~ '/.tieout/' ~ target.name %}
    {% if tieout.value_of('select count(*) from glob(' ~ tieout.literal(tieout.unglobbed(folder) ~ '/*') ~ ')') %}
        {% do run_query('copy (from ' ~ tieout.ops('_state') ~ ') to ' ~ tieout.literal(folder ~ '/state.json') ~ ' (format json, use_tmp_file true)') %}
    {% endif %}
{% endmacro %}

{% macro unglobbed(path) %}{{ return(modules.re.sub('([*?[])', '[\\1]', path)) }}{% endmacro %}
