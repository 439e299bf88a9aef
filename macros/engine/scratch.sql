{#- A table that lasts for one model. Trino has no temporary ones, so there it stands in `ops` meanwhile. -#}
{% macro scratch(feed, name) -%}
    {{ tieout.ops('_' ~ name ~ '_' ~ feed.name) if target.type == 'trino' else 'tieout_' ~ name }}
{%- endmacro %}


{% macro make_scratch(feed, name, query) %}
    {% do tieout.execute_sql(
        'create or replace ' ~ ('table ' if target.type == 'trino' else 'temp table ') ~ tieout.scratch(feed, name) ~ ' as\n' ~ query
    ) %}
    {{ return(tieout.scratch(feed, name)) }}
{% endmacro %}


{% macro drop_scratch(feed, names) %}
    {% for name in names if target.type == 'trino' %}
        {% do tieout.execute_sql('drop table if exists ' ~ tieout.scratch(feed, name)) %}
    {% endfor %}
{% endmacro %}


{#- A table of `ops` that a view reads, and that therefore lasts until the next build makes it anew. -#}
{% macro make_lasting(relation, query) %}
    {#- Replacing an Iceberg table would keep the old files. -#}
    {% do tieout.execute_sql('drop table if exists ' ~ relation ~ ';\ncreate table ' ~ relation ~ ' as\n' ~ query) %}
{% endmacro %}


{#-
    outcomes_<feed> is a view that a build reads several times, so it keeps a copy until the records
    are stored. DuckDB's is in memory, which is several times quicker to write than the warehouse,
    and in a database of the feed's own, since two of dbt's threads cannot attach the same one.
    A process that finds no copy, such as `dbt retry`, reads the view.
-#}
{% macro outcomes_copy(name) -%}
    {{ tieout.ops('_outcomes_' ~ name) if target.type == 'trino' else 'tieout_work_' ~ name ~ '.outcomes' }}
{%- endmacro %}


{% macro copy_outcomes(name) %}
    {{ "attach if not exists ':memory:' as tieout_work_" ~ name ~ ";" if target.type == 'duckdb' }}
    create or replace table {{ tieout.outcomes_copy(name) }} as select * from {{ this }}
{% endmacro %}


{% macro staged_outcomes(name, view) %}
    {% set find %}
        {% if target.type == 'trino' %}
            select count(*) from {{ adapter.quote(target.database) }}.information_schema.tables
            where table_schema = {{ tieout.literal(tieout.ops_schema() | lower) }} and table_name = '_outcomes_{{ name | lower }}'
        {% else %}
            select count(*) from duckdb_tables() where database_name = 'tieout_work_{{ name }}'
        {% endif %}
    {% endset %}
    {{ return(tieout.outcomes_copy(name) if execute and tieout.value_of(find) else view) }}
{% endmacro %}


{#- A hook that runs after the model's commit. On Trino that is any hook, and dbt must send no `commit`. -#}
{% macro after_commit(sql) %}
    {{ return({'sql': sql, 'transaction': target.type == 'trino'}) }}
{% endmacro %}


{#- Run SQL inside the model's transaction, opening it if need be. `run_query` opens none. -#}
{% macro execute_sql(sql) %}
    {% if sql | trim %}
        {% call statement('tieout') %}{{ sql }}{% endcall %}
    {% endif %}
{% endmacro %}


{% macro value_of(query) %}
    {{ return(run_query(query)[0][0]) }}
{% endmacro %}
