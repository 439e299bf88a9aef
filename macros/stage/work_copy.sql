{#-
    outcomes_<feed> is a view that a build reads several times, so it keeps a copy in memory until
    the records are stored. That is several times quicker to write than a table of the warehouse.
    A later process, such as `dbt retry`, finds no copy and reads the view.
-#}
{% macro copy_outcomes(name) %}
    attach if not exists ':memory:' as tieout_work;
    create or replace table tieout_work."{{ name }}" as select * from {{ this }};
{% endmacro %}


{% macro staged_outcomes(name, view) %}
    {% set find = "select count(*) from duckdb_tables() where database_name = 'tieout_work' and table_name = '" ~ name ~ "'" %}
    {{ return('tieout_work."' ~ name ~ '"' if execute and run_query(find)[0][0] else view) }}
{% endmacro %}


{% macro drop_outcomes(name) %}
    drop table if exists tieout_work."{{ name }}";
{% endmacro %}
