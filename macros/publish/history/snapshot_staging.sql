{#-
    dbt's snapshot compares a batch with every open row. For tieout's snapshots this shows it only
    the rows at or after the batch's earliest version time. A project opts in by a macro of its
    own, which `tieout init` writes, because dbt ignores such overrides in packages.
-#}
{% macro snapshot_staging_table(strategy, source_sql, target_relation) %}
    {% if not config.get('meta', {}).get('tieout_feed') %}
        {{ return(dbt.default__snapshot_staging_table(strategy, source_sql, target_relation)) }}
    {% endif %}
    {% set nearby %}
        (
            select * from {{ target_relation }}
            where _version_time >= (select min(_version_time) from snapshot_query)
                and _version_id in (select _version_id from snapshot_query)
        )
    {% endset %}
    {{ return(dbt.default__snapshot_staging_table(strategy, source_sql, nearby)) }}
{% endmacro %}
