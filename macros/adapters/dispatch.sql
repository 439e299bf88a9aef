{#- All that the engines do not share. Every other macro is written in the SQL that they do. -#}

{#- Words, patterns and abilities, by name. -#}
{% macro dialect() %}{{ return(adapter.dispatch('dialect', 'tieout')()) }}{% endmacro %}
{#- The settings that an engine adds to a fact, a dimension or a snapshot. The last two are `timed_by` a column. -#}
{% macro table_config(timed_by=none) %}{{ return(adapter.dispatch('table_config', 'tieout')(timed_by)) }}{% endmacro %}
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
{#- A table, or where there are indexes those of its rows whose `column` has a value that a query gives. A second value, `_since`,
    is a lower bound for the column `timed_by`. The caller filters it all the same. -#}
{% macro by_index(relation, column, values, timed_by=none, with_row_id=false) %}{{ return(adapter.dispatch('by_index', 'tieout')(relation, column, values, timed_by, with_row_id)) }}{% endmacro %}
{#- To follow a lower bound on an indexed column. It is always true, and tells a planner that the range is narrow. -#}
{% macro near_end(relation, column) %}{{ return(tieout.dialect().near_end % {'relation': relation, 'column': column}) }}{% endmacro %}
{#- `not in`, of values that are not null. -#}
{% macro lacks(query, value='_key') %}{{ return(tieout.dialect().lacks % {'query': query, 'value': value}) }}{% endmacro %}
{#- An aggregate: the `value` of the last row in that `order`, `among` those that meet a condition. -#}
{% macro last_by(value, order, among='true') %}{{ return(tieout.dialect().last_by % {'value': value, 'order': order, 'among': among}) }}{% endmacro %}
{#- The first group of a regular expression in a text, or null. -#}
{% macro matched(text, pattern) %}{{ return(tieout.dialect().matched % (text, tieout.literal(pattern))) }}{% endmacro %}
{#- A statement that fails with this message. -#}
{% macro fail(message) %}{{ return(adapter.dispatch('fail', 'tieout')(message)) }}{% endmacro %}
{#- Each row of `runs` once for every `line` from its first_line to its last_line. -#}
{% macro each_line(runs) %}{{ return(adapter.dispatch('each_line', 'tieout')(runs)) }}{% endmacro %}
{#- A table that lasts for one model. -#}
{% macro scratch(feed, name) %}{{ return('tieout_' ~ name if tieout.dialect().has_temp_tables else tieout.ops('_' ~ name ~ '_' ~ feed.name)) }}{% endmacro %}
{% macro make_scratch(feed, name, query) %}
    {% do tieout.run(adapter.dispatch('make_scratch', 'tieout')(tieout.scratch(feed, name), query)) %}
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
{#- Wait, or else stop, while another build is writing one of a feed's tables. -#}
{% macro take_turn(feed) %}{% do adapter.dispatch('take_turn', 'tieout')(feed) %}{% endmacro %}
{#- Whether the inbox has files that have come but not landed. A server cannot look. -#}
{% macro files_wait(files, schedule) %}{{ return(tieout.dialect().runs_python and tieout.duckdb_files_wait(files, schedule)) }}{% endmacro %}
