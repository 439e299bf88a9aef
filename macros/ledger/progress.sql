{#- The loads of a feed, as one stage sees them. -#}
{% macro loads(feed, stage) -%}
    select * from {{ tieout.ops('_stage_loads') }} where feed = '{{ feed.name }}' and stage = '{{ stage }}'
{%- endmacro %}


{#- A stage's `from_step` or `to_step`, as a scalar subquery. -#}
{% macro step(feed, stage, bound='to_step') -%}
    (select max({{ bound }}) from {{ tieout.ops('_progress') }} where feed = '{{ feed.name }}' and stage = '{{ stage }}')
{%- endmacro %}


{#- Each stage's row of ops._progress, by stage. -#}
{% macro progress(feed_name) %}
    {% set stages = {} %}
    {% for row in run_query("select * from " ~ tieout.ops('_progress') ~ " where feed = '" ~ feed_name ~ "'") %}
        {% do stages.update({row['stage']: row.dict()}) %}
    {% endfor %}
    {{ return(stages) }}
{% endmacro %}


{#-
    Move a stage up to the one it reads, inside the caller's transaction, and return its new row.
    It starts from step 0 when its table is new or the one it reads has been rebuilt.
    Unless `adapts`, a table that was built under other rules is left as it is.
-#}
{% macro advance(feed, stage, upstream_stage, is_new, upstream=none, adapts=false) %}
    {% set stages = tieout.progress(feed.name) %}
    {% set own = stages.get(stage) %}
    {% set source = (tieout.progress(upstream.name) if upstream else stages).get(upstream_stage) %}
    {% if source is none %}
        {{ exceptions.raise_compiler_error(
            "The models before " ~ this.identifier ~ " have not run. Run: dbt build --select +" ~ model.name
        ) }}
    {% elif source.rules != (upstream or feed).rules or (own and own.rules != feed.rules and not (is_new or adapts)) %}
        {{ exceptions.raise_compiler_error(tieout.rules_changed((upstream or feed).name)) }}
    {% endif %}

    {% set goes_on = own and not is_new and own.to_step >= source.rebuilt_step %}
    {% set row = {
        'from_step': own.to_step if goes_on else 0,
        'to_step': source.to_step,
        'rebuilt_step': source.to_step if is_new or not own else own.rebuilt_step,
    } %}
    {% call statement('advance') %}
        delete from {{ tieout.ops('_progress') }} where feed = '{{ feed.name }}' and stage = '{{ stage }}';
        insert into {{ tieout.ops('_progress') }}
        values ('{{ feed.name }}', '{{ stage }}', '{{ feed.rules }}', {{ row.values() | join(', ') }});
    {% endcall %}
    {{ return(row) }}
{% endmacro %}


{% macro rules_changed(feed_name) -%}
    The declaration of {{ feed_name }} has changed in a way that could alter published rows, so its tables were left as they are. To derive them again from the archive, run: dbt build --full-refresh --select landed_{{ feed_name }}+
{%- endmacro %}


{#- Whether the stage's current run adds or removes a load, or starts afresh. -#}
{% macro has_work(feed, stage) %}
    {% set sql %}
        select {{ tieout.step(feed, stage, 'from_step') }} = 0
            or exists (select 1 from ({{ tieout.loads(feed, stage) }}) where is_in_force <> was_in_force)
    {% endset %}
    {{ return(run_query(sql)[0][0]) }}
{% endmacro %}


{#- Run SQL inside the model's transaction, opening it if need be. `run_query` opens none. -#}
{% macro execute_sql(sql) %}
    {% call statement('tieout') %}{{ sql }}{% endcall %}
{% endmacro %}
