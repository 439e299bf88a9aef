{% macro postgres__dialect() %}
    {#- ICU makes two or three capitals of some letters, where the other engines make one or leave it. -#}
    {% set upper = 'upper(%s collate "und-x-icu")' %}
    {% set one_by_one = "select string_agg(case when length(" ~ upper % 'letter' ~ ") = 1 then " ~ upper % 'letter' ~ " else translate(letter, 'ßᾳῃῳᾀᾁᾂᾃᾄᾅᾆᾇᾐᾑᾒᾓᾔᾕᾖᾗᾠᾡᾢᾣᾤᾥᾦᾧ', 'ẞᾼῌῼᾈᾉᾊᾋᾌᾍᾎᾏᾘᾙᾚᾛᾜᾝᾞᾟᾨᾩᾪᾫᾬᾭᾮᾯ') end, '' order by place)"
        ~ ' from string_to_table(%s, null) with ordinality as letters (letter, place)' %}
    {{ return(dict(tieout.default__dialect(), **{
        'runs_python': false, 'binds_views': true, 'needs_statistics': true, 'has_indexes': true, 'database': 'database', 'row_id': 'ctid', 'few': '%s', 'no_values': 'cast(null as text)',
        'lower': "lower(translate(%s, 'Σİ', 'σi') collate \"und-x-icu\") collate \"C\"",
        'upper': 'case when length(' ~ upper ~ ') = length(%s) then ' ~ upper ~ ' else (' ~ one_by_one ~ ') end collate "C"',
        'cell': '(cast(%s as json) ->> %d)', 'split': 'string_to_array', 'matched': 'substring(%s from %s)',
        'last_by': '(array_agg(%(value)s order by %(order)s desc) filter (where %(among)s))[1]',
        'near_end': ' and %(column)s <= (select max(%(column)s) from %(relation)s)',
        'count_to': 'select case when reltuples > 2 * %(most)d then %(most)d else (select count(*) from (select from %(table)s limit %(most)d) as counted) end'
            ~ ' from pg_class where oid = (select tableoid from %(table)s limit 1) union all select 0 order by 1 desc limit 1',
        'lacks': 'not exists (select from (%(query)s) as listed (_listed) where _listed = %(value)s)',
        'map_entries': 'lateral (select key, cast(value as numeric) from jsonb_each_text(%(map)s))',
        'figures': "coalesce(jsonb_object_agg(name, to_jsonb(measures) - 'name'), '{}')", 'closings': "lateral (select key, cast(value ->> 'closing' as numeric) from jsonb_each(totals))",
        'as_total': "case when cast(%(value)s as text) ~ '^-?[0-9.]+$' then cast(cast(%(value)s as text) as %(type)s) end",
    })) }}
{% endmacro %}

{% macro postgres__as_text(sql, type) -%}
    {%- if type == 'date' -%} to_char(cast({{ sql }} as timestamp), 'YYYY-MM-DD')
    {%- elif type == 'timestamp' -%} rtrim(rtrim(to_char({{ sql }}, 'YYYY-MM-DD HH24:MI:SS.US'), '0'), '.')
    {%- elif type == 'double' -%} regexp_replace(case when abs({{ sql }}) >= 1e15 and abs({{ sql }}) < 1e16 then {{ sql }}::text::numeric::text else {{ sql }}::text end, '^(-?\d+)$', '\1.0')
    {%- else -%} {{ ("replace(%s, '0.', '.')" if modules.re.fullmatch('decimal\\((\\d+),\\1\\)', type) else '%s') % ('cast(' ~ sql ~ ' as text)') }}
    {%- endif -%}
{%- endmacro %}

{% macro postgres__pieces(columns) -%}
    ({% for column in columns %}{% set text = tieout.as_text(column.sql, column.type) -%}
        coalesce(length({{ text }}) || ':' || {{ text }}, '-'){{ '\n        || ' if not loop.last }}
    {%- else %}''{% endfor %})
{%- endmacro %}

{% macro postgres__packed(columns) %}cast(row({{ tieout.names(columns) }}) as text){% endmacro %}
{% macro postgres__each_line(runs) %}select runs.*, generate_series(first_line, last_line) as line from {{ runs }}{% endmacro %}
{% macro postgres__fail(message) %}do {{ tieout.literal('begin raise exception using message = ' ~ tieout.literal(message) ~ '; end') }}{% endmacro %}

{#- A key is indexed by its hash, since a B-tree takes no long text. -#}
{% macro postgres__table_config(timed_by) %}
    {% set by_key = {'columns': ['hash_array(array[_key])', timed_by]} if timed_by else {'columns': ['_key'], 'type': 'hash'} %}
    {{ return({'indexes': [by_key, {'columns': ['_step']}] if timed_by == '_version_time' else [by_key]}) }}
{% endmacro %}

{#- `offset 0` keeps the planner from undoing the look-up, and from moving other joins into its loop. It takes a range to be narrow, where one load might be half of the table. -#}
{% macro postgres__by_index(relation, column, values, timed_by, with_row_id) -%}
    (
        select found.* from (select distinct * from ({{ values }}) as listed (_listed)) as wanted
        cross join lateral (
            select {{ 'ctid, ' if with_row_id }}* from {{ relation }}
            where {{ '_load_id between _listed and _listed' if column == '_load_id' else '_key = _listed' }}
            {{- ' and hash_array(array[_key]) = hash_array(array[_listed]) and ' ~ timed_by ~ ' >= wanted._since' if timed_by }} offset 0
        ) as found offset 0
    )
{%- endmacro %}

{% macro postgres__make_scratch(table, query) %}drop table if exists pg_temp.{{ table }}; create temp table {{ table }} as {{ query }}{{ '\n' }}; analyze {{ table }}{% endmacro %}

{% macro postgres__upsert(feed, written, columns) %}
    delete from {{ this }} where ctid = any(array(select _row from {{ tieout.scratch(feed, 'replaced') }}));
    insert into {{ this }} ({{ columns | join(', ') }}) select {{ columns | join(', ') }} from {{ written }}
{% endmacro %}

{#- In place, so that readers go on and views stay, unless the columns have changed. -#}
{% macro postgres__replace_with(written) %}
    {% if adapter.get_columns_in_relation(this) == adapter.get_columns_in_relation(written) %}
        delete from {{ this }}; insert into {{ this }} select * from {{ written }}
    {% else %}
        drop table {{ this }} cascade; {{ get_create_table_as_sql(false, this, 'select * from ' ~ written) }}
        {% for index in config.get('indexes', []) %}{{ get_create_index_sql(this, index) }};{% endfor %}
    {% endif %}
{% endmacro %}

{#- Models of one feed take turns, with each other and with landing (warehouses/postgres/locks.py). A batch's size cannot be
    estimated, and a nested loop over two parts of a large one would never end. `by_index` makes those that are wanted. -#}
{% macro postgres__take_turn(feed) %}
    {{ exceptions.raise_compiler_error('A load must be one transaction. Remove `autocommit` from the target ' ~ target.name ~ '.') if target.get('autocommit') }}
    {% call statement('take_turn') %}
        set local jit = off; set local default_statistics_target = 10; set local enable_nestloop = off; set local enable_mergejoin = off; set local work_mem = {{ tieout.literal(var('tieout_work_mem', '64MB')) }};
        select pg_advisory_xact_lock_shared(hashtext('tieout landing'), hashtext({{ tieout.literal(target.schema) }}));
        {% for name in [feed.name] + feed.lookups | list %}
        select pg_advisory_xact_lock{{ '_shared' if not loop.first }}(hashtext('tieout feed {{ name }}'), hashtext({{ tieout.literal(target.schema) }}));
        {% endfor %}
    {% endcall %}
{% endmacro %}
