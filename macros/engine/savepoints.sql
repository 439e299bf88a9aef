{#-
    Trino commits each statement, so a build can die after it has written a table and before it has
    logged that. A stage therefore first notes its run and the table's Iceberg snapshot, in place of
    `rules` in the row `<stage>:undo` of ops._progress. The statement that finishes the stage removes
    that row, and a build that finds it goes back. On DuckDB the transaction does the same.
-#}
{% macro note_savepoint(feed, stage) %}
    {% if tieout.on_trino() %}
        {% set current = 'select snapshot_id from ' ~ tieout.iceberg_metadata('refs') ~ " where name = 'main'" %}
        {% set point = invocation_id ~ ' ' ~ (tieout.value_of(current) if load_relation(this) else '') %}
        {% do tieout.write_progress(feed, {stage ~ ':undo': {'rules': point, 'from_step': 0, 'to_step': 0, 'rebuilt_step': 0}}) %}
    {% endif %}
{% endmacro %}


{% macro undo_unfinished(feed, stage) %}
    {% set point = tieout.progress(feed).get(stage ~ ':undo') %}
    {% if point %}
        {% set run_id, _, snapshot_id = point.rules.partition(' ') %}
        {% set is_kept = snapshot_id and load_relation(this) and tieout.value_of(
            'select count(*) from ' ~ tieout.iceberg_metadata('snapshots') ~ ' where snapshot_id = ' ~ snapshot_id
        ) %}
        {#- An upsert may be made twice, at worst with wrong figures in its log. Records may not be added twice. -#}
        {% if snapshot_id and not is_kept and stage == 'records' and not tieout.is_new(this) %}
            {{ exceptions.raise_compiler_error(
                "A build did not finish " ~ this.identifier ~ ", and the snapshot to go back to has expired. Run: "
                ~ tieout.build_command() ~ " --full-refresh --select landed_" ~ feed.name ~ "+"
            ) }}
        {% endif %}
        {% do log('A build did not finish ' ~ this.identifier ~ '. What it wrote is undone and made again.', info=true) %}
        {% call statement('undo_unfinished') %}
            {#- dbt's snapshot stages its rows there. -#}
            drop table if exists {{ make_temp_relation(this) }};
            {% if is_kept %}
                call {{ adapter.quote(this.database) }}.system.rollback_to_snapshot(
                    {{ tieout.literal(this.schema | lower) }}, {{ tieout.literal(this.identifier | lower) }}, {{ snapshot_id }}
                );
            {% endif %}
            {% if stage == 'published' %}
                delete from {{ tieout.ops('_publishes') }} where feed = '{{ feed.name }}' and run_id = '{{ run_id }}';
                delete from {{ tieout.ops('_findings') }}
                where feed = '{{ feed.name }}'
                    and stage = 'published'
                    and delivery_id in (select delivery_id from ({{ tieout.new_loads(feed, 'published:next') }}));
            {% endif %}
        {% endcall %}
    {% endif %}
{% endmacro %}


{#-
    Nearly every query reads ops._progress, and each merge would leave more files for it to open.
    Written whole, the table is always one file. `tieout run` has the feeds take turns.
-#}
{% macro rewrite_progress(feed, rows) %}
    {% call statement('write_progress') %}
        create or replace table {{ tieout.ops('_progress') }} as
        select * from {{ tieout.ops('_progress') }}
        where feed <> '{{ feed.name }}' or stage not in ({% for stage in rows %}'{{ stage }}', '{{ stage }}:undo'{{ ', ' if not loop.last }}{% endfor %})
        union all
        values
            {%- for stage, row in rows.items() %}
            ('{{ feed.name }}', '{{ stage }}', '{{ row.rules }}', {{ row.from_step }}, {{ row.to_step }}, {{ row.rebuilt_step }}){{ ',' if not loop.last }}
            {%- endfor %}
    {% endcall %}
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
