{#- All that the engines do not share. Every other macro is written in the SQL that they do. -#}

{#- Words, patterns and abilities, by name. -#}
{% macro dialect() %}{{ return(adapter.dispatch('dialect', 'tieout')()) }}{% endmacro %}
{#- A value as DuckDB writes it. Stored keys and hashes are made of this text. -#}
{% macro as_text(sql, type) %}{{ return(adapter.dispatch('as_text', 'tieout')(sql, type)) }}{% endmacro %}
{#- Columns as one text that no other values give. The lengths keep ('a-', 'b') apart from ('a', '-b'). -#}
{% macro pieces(columns) %}{{ return(adapter.dispatch('pieces', 'tieout')(columns)) }}{% endmacro %}
{#- Columns as one value, never null, to compare with `is distinct from`. Nothing is hashed. -#}
{% macro packed(columns) %}{{ return(adapter.dispatch('packed', 'tieout')(columns)) }}{% endmacro %}
{#- What the clocks of one zone show when those of another show `clock`. -#}
{% macro between_zones(clock, source, destination) %}{{ return(tieout.dialect().between_zones % {'clock': clock, 'from': tieout.literal(source), 'to': tieout.literal(destination)}) }}{% endmacro %}
{#- A microsecond before a whole second. -#}
{% macro just_before(instant) %}{{ return(tieout.dialect().just_before % instant) }}{% endmacro %}
{#- The rows of a query, in a form that the planner takes to be few, so that it does not build a join from the stored history. -#}
{% macro few(query) %}{{ return(tieout.dialect().few % query) }}{% endmacro %}
{#- Each row of `runs` once for every `line` from its first_line to its last_line. -#}
{% macro each_line(runs) %}{{ return(adapter.dispatch('each_line', 'tieout')(runs)) }}{% endmacro %}
{#- A table that lasts for one model. -#}
{% macro scratch(feed, name) %}{{ return('tieout_' ~ name if tieout.dialect().has_temp_tables else tieout.ops('_' ~ name ~ '_' ~ feed.name)) }}{% endmacro %}
{% macro make_scratch(feed, name, query) %}
    {% do tieout.run('create or replace ' ~ ('temp ' if tieout.dialect().has_temp_tables else '') ~ 'table ' ~ tieout.scratch(feed, name) ~ ' as\n' ~ query) %}
    {{ return(tieout.scratch(feed, name)) }}
{% endmacro %}
{% macro drop_scratch(feed, names) %}
    {% for name in names if not tieout.dialect().has_temp_tables %}{% do tieout.run('drop table if exists ' ~ tieout.scratch(feed, name)) %}{% endfor %}
{% endmacro %}
{#- One write, which removes the rows in the scratch table `replaced` and adds the `written` ones. Or one that keeps no others. -#}
{% macro upsert(feed, written, columns) %}{{ return(adapter.dispatch('upsert', 'tieout')(feed, written, columns | map(attribute='quoted') | list)) }}{% endmacro %}
{% macro replace_with(written) %}{{ return(adapter.dispatch('replace_with', 'tieout')(written)) }}{% endmacro %}
{#- SQL for a text that changes with each write to `this`, where there are no transactions. -#}
{% macro table_version() %}{{ return(adapter.dispatch('table_version', 'tieout')()) }}{% endmacro %}
{#- Stop while another build's statement is writing one of a feed's tables. DuckDB locks its file. -#}
{% macro insist_on_idle(name) %}{% do adapter.dispatch('insist_on_idle', 'tieout')(name) %}{% endmacro %}
{#- Whether the inbox has files that have come but not landed. A server cannot look. -#}
{% macro files_wait(files, schedule) %}{{ return(adapter.dispatch('files_wait', 'tieout')(files, schedule)) }}{% endmacro %}
