{% macro trino__dialect() %}
    {{ return(dict(tieout.default__dialect(), **{
        'runs_python': false, 'has_transactions': false, 'has_temp_tables': false, 'database': 'catalog',
        'kept': '', 'inlined': '', 'row_id': '0', 'cell': "json_extract_scalar(%s, '$[%d]')", 'few': '%s',
        'tables': adapter.quote(target.database) ~ '.information_schema.tables', 'map_entries': 'unnest(%(map)s)', 'no_values': 'cast(null as varchar)',
        'figures': 'coalesce(map_agg(name, row(opening, inserted, updated, removed, closing)), map())', 'closings': 'unnest(transform_values(totals, (name, figures) -> figures.closing))',
        'upper': "upper(replace(%s, 'ß', 'ẞ'))", 'uuid_of': 'cast(md5(to_utf8(%s)) as uuid)',
        'between_zones': 'cast(at_timezone(with_timezone(%(clock)s, %(from)s), %(to)s) as timestamp(6))',
        'just_before': "cast(replace(cast(%s - interval '1' second as varchar), '.000000', '.999999') as timestamp(6))",
    })) }}
{% endmacro %}

{% macro trino__table_config(timed_by) %}{{ return({} if timed_by == '_version_time' else {'on_table_exists': 'replace'}) }}{% endmacro %}

{% macro trino__as_text(sql, type) -%}
    {%- if type in ('date', 'timestamp') -%}
        regexp_replace(cast({{ sql }} as varchar), '\.0+\z|(\.\d*[1-9])0+\z', '$1')
    {%- elif type == 'double' -%}
        {#- The fewest digits that identify it, which Java does not always give, written out from 1e-4 to 1e16. -#}
        {%- set exact = "cast(truncate(_double / X) as bigint) * decimal 'X' + cast(_double % X as bigint)" | replace('X', (2 ** 62) | string) -%}
        transform(array[{{ sql }}], _double -> element_at(transform(
            filter(transform(sequence(if(abs(_double) < 1e-307, 0, 14), 16), _places -> replace(if(
                abs(_double) between 1e16 and 1e37, format('%.' || cast(_places as varchar) || 'e', {{ exact }}), format('%.' || cast(_places as varchar) || 'e', _double)
            ), ',', '.')), _tried -> try_cast(_tried as double) = _double),
            _digits -> if(
                _double = 0 or abs(_double) >= 1e-4 and abs(_double) < 1e16,
                regexp_replace(cast(cast(_digits as decimal(38, 21)) as varchar), '(\.\d+?)0*\z', '$1'), regexp_replace(_digits, '\.?0*e', 'e')
            )
        ), 1))[1]
    {%- else -%}
        {{ ("replace(%s, '0.', '.')" if modules.re.fullmatch('decimal\\((\\d+),\\1\\)', type) else '%s') % ('cast(' ~ sql ~ ' as varchar)') }}
    {%- endif -%}
{%- endmacro %}

{#- One array constructor takes at most 254 values. -#}
{% macro trino__pieces(columns) -%}
    array_join(transform({% for some in columns | batch(100) | list or [[]] -%}
        cast(array[{% for column in some %}{{ tieout.as_text(column.sql, column.type) }}{{ ', ' if not loop.last }}{% endfor %}] as array(varchar)){{ ' || ' if not loop.last }}
    {%- endfor %}, _text -> coalesce(cast(length(_text) as varchar) || ':' || _text, '-')), '')
{%- endmacro %}

{% macro trino__packed(columns) %}{{ tieout.pieces(columns) }}{% endmacro %}

{#- A sequence holds at most 10,000 numbers. -#}
{% macro trino__each_line(runs) -%}
    select runs.*, line from {{ runs }}
    cross join unnest(sequence(first_line, last_line, 100000000)) as books (book)
    cross join unnest(sequence(book, least(book + 99999999, last_line), 10000)) as pages (page)
    cross join unnest(sequence(page, least(page + 9999, last_line))) as lines (line)
{%- endmacro %}

{% macro trino__upsert(feed, written, columns) %}
    merge into {{ this }} as old
    using (
        select coalesce(written.{{ feed.id }}, replaced._id) as _id, written.*
        from {{ written }} as written full join {{ tieout.scratch(feed, 'replaced') }} as replaced on written.{{ feed.id }} = replaced._id
    ) as new
    on old.{{ feed.id }} = new._id
    when matched and new.{{ feed.id }} is null then delete
    when matched then update set {% for column in columns %}{{ column }} = new.{{ column }}{{ ', ' if not loop.last }}{% endfor %}
    when not matched and new.{{ feed.id }} is not null then insert ({{ columns | join(', ') }}) values (new.{{ columns | join(', new.') }})
{% endmacro %}

{% macro trino__replace_with(written) %}create or replace table {{ this }} {{ properties() }} as select * from {{ written }}{% endmacro %}

{% macro trino__table_version() %}
    {% set refs = this.replace_path(identifier=this.identifier | lower ~ '$refs').quote(identifier=true) %}
    {{ return(tieout.literal(tieout.value_of('select max(snapshot_id) from ' ~ refs ~ " where name = 'main'") if load_relation(this) else '')) }}
{% endmacro %}

{% macro trino__take_turn(feed) %}
    {% set name = feed.name %}
    {% set writing %}
        select query_id from (select *, regexp_extract(query, '(?i)\b(?:into|update|delete from|table)\s+("\S+)', 1) as written from system.runtime.queries)
        where state not in ('FINISHED', 'FAILED') and (
            replace(written, '__dbt_tmp') in ({% for prefix in ['snap', 'dim', 'fct'] %}{{ tieout.literal(tieout.part(prefix, name) | string) }}{{ ', ' if not loop.last }}{% endfor %})
            or starts_with(written, {{ tieout.literal(tieout.ops('')) }}) and regexp_like(query, '(feed =|select) ''{{ name }}''|"\._?[a-z]+_{{ name }}\b')
        )
    {% endset %}
    {% for row in run_query(writing) %}{{ exceptions.raise_database_error("Trino's query " ~ row[0] ~ ', of another build or a killed one, is still writing the feed ' ~ name ~ '. Try again when it has ended.') }}{% endfor %}
{% endmacro %}

{% macro trino__fail(message) %}select fail({{ tieout.literal(message) }}){% endmacro %}
