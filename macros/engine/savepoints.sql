{#-
    Trino commits each statement, so a build can die after it has written a table and before it has
    logged that. A stage therefore notes the table's Iceberg snapshot first, and the next build goes
    back to it unless the stage was finished. On DuckDB the transaction does the same.
-#}
{% macro note_savepoint(feed, stage) %}
    {% if tieout.on_trino() and load_relation(this) %}
        {% call statement('note_savepoint') %}
            insert into {{ tieout.ops('_savepoints') }}
            select '{{ feed.name }}', '{{ stage }}', {{ tieout.step(feed, stage ~ ':next') }}, snapshot_id
            from {{ tieout.iceberg_metadata('refs') }}
            where name = 'main'
        {% endcall %}
    {% endif %}
{% endmacro %}


{% macro undo_unfinished(feed, stage, finished_step) %}
    {% set unfinished %}
        select min_by(snapshot_id, step)
        from {{ tieout.ops('_savepoints') }}
        where feed = '{{ feed.name }}' and stage = '{{ stage }}' and step > {{ finished_step }}
            and snapshot_id in (select snapshot_id from {{ tieout.iceberg_metadata('snapshots') }})
        having min_by(snapshot_id, step) <> (select snapshot_id from {{ tieout.iceberg_metadata('refs') }} where name = 'main')
    {% endset %}
    {% for (snapshot_id,) in run_query(unfinished) %}
        {% do log(this.identifier ~ ' was written by a build that did not finish. That write is undone and made again.', info=true) %}
        {% call statement('undo_unfinished') %}
            call {{ adapter.quote(this.database) }}.system.rollback_to_snapshot(
                {{ tieout.literal(this.schema | lower) }}, {{ tieout.literal(this.identifier | lower) }}, {{ snapshot_id }}
            );
            {% if stage == 'published' %}
                delete from {{ tieout.ops('_publishes') }} where feed = '{{ feed.name }}' and step > {{ finished_step }};
            {% endif %}
        {% endcall %}
    {% endfor %}
{% endmacro %}


{% macro iceberg_metadata(kind) -%}
    {{ this.replace_path(identifier=this.identifier | lower ~ '$' ~ kind).quote(identifier=true) }}
{%- endmacro %}


{#- Nothing in Trino keeps two builds apart, so `tieout run` does. -#}
{% macro insist_on_lock() %}
    {% if tieout.on_trino() and not env_var('TIEOUT_HOLDS_LOCK', '') %}
        {{ exceptions.raise_compiler_error(
            "On Trino, feeds are built with: tieout run --target " ~ target.name ~ ". It takes the options of dbt build."
        ) }}
    {% endif %}
{% endmacro %}
