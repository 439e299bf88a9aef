{#-
    A stage notes where it is going as `<stage>:next`, works from that row, and ends by copying it
    to its own. So a stage's own row always stands for finished work, on Trino too.
-#}

{#-
    The loads of a feed, as one stage sees them. A stage at work reads them dozens of times, and
    Trino would plan the view's joins at each, so there `begin_stage` stores them.
-#}
{% macro loads(feed, stage, is_stored=true) -%}
    {%- set is_stored = is_stored and tieout.on_trino() and stage.endswith(':next') -%}
    select * from {{ tieout.stored_loads(feed, stage[:-5]) if is_stored else tieout.ops('_stage_loads') }} where feed = '{{ feed.name }}' and stage = '{{ stage }}'
{%- endmacro %}


{% macro stored_loads(feed, stage) -%}
    {{ tieout.ops('_loads_for_' ~ stage ~ '_' ~ feed.name) }}
{%- endmacro %}


{% macro new_loads(feed, stage) -%}
    {{ tieout.loads(feed, stage) }} and is_in_force and not was_in_force
{%- endmacro %}


{#- A stage's `from_step` or `to_step`, as a scalar subquery. -#}
{% macro step(feed, stage, bound='to_step') -%}
    (select max({{ bound }}) from {{ tieout.ops('_progress') }} where feed = '{{ feed.name }}' and stage = '{{ stage }}')
{%- endmacro %}


{#- Each stage's row of ops._progress, by stage. -#}
{% macro progress(feed) %}
    {% set stages = {} %}
    {% set query %}
        select stage, rules, from_step, to_step, rebuilt_step from {{ tieout.ops('_progress') }} where feed = '{{ feed.name }}'
    {% endset %}
    {% for stage, rules, from_step, to_step, rebuilt_step in run_query(query) %}
        {% do stages.update({stage: {'rules': rules, 'from_step': from_step, 'to_step': to_step, 'rebuilt_step': rebuilt_step}}) %}
    {% endfor %}
    {{ return(stages) }}
{% endmacro %}


{% macro intent(feed, stage) %}
    {{ return(tieout.progress(feed)[stage ~ ':next']) }}
{% endmacro %}


{#-
    The row that takes a stage from its `own` up to that of its `source`, the stage before it.
    It starts from step 0 when its table is new or the one it reads has been rebuilt.
    Unless it `adapts`, a table that was built under other rules is left as it is.
-#}
{% macro catch_up(feed, own, source, is_new, adapts=false, source_feed=none) %}
    {% if not source %}
        {{ exceptions.raise_compiler_error(
            "The models before " ~ this.identifier ~ " have not run. Run: " ~ tieout.build_command() ~ " --select +" ~ model.name
        ) }}
    {% elif source.rules != (source_feed or feed).rules or (own and own.rules != feed.rules and not (is_new or adapts)) %}
        {{ exceptions.raise_compiler_error(tieout.rules_changed((source_feed or feed).name)) }}
    {% endif %}
    {{ return({
        'rules': feed.rules,
        'from_step': own.to_step if own and not is_new and own.to_step >= source.rebuilt_step else 0,
        'to_step': source.to_step,
        'rebuilt_step': source.to_step if is_new or not own else own.rebuilt_step,
    }) }}
{% endmacro %}


{#- Note a stage's intent, and return it. A new intent voids the keys that stg_<feed> has worked out. -#}
{% macro begin_stage(feed, stage, source_stage, is_new, adapts=false) %}
    {% do tieout.insist_on_lock() %}
    {% set stages = tieout.progress(feed) %}
    {% set row = tieout.catch_up(feed, stages.get(stage), stages.get(source_stage), is_new, adapts) %}
    {% set rows = {} if stages.get(stage ~ ':next') == row else {stage ~ ':next': row} %}
    {% if rows and stage == tieout.staged_for(feed) and 'staged' in stages %}
        {% do rows.update({'staged': dict(row, to_step=-1)}) %}
    {% endif %}
    {% do tieout.write_progress(feed, rows) %}
    {% if tieout.on_trino() %}
        {% do tieout.execute_sql('create or replace table ' ~ tieout.stored_loads(feed, stage) ~ ' as ' ~ tieout.loads(feed, stage ~ ':next', is_stored=false)) %}
    {% endif %}
    {{ return(row) }}
{% endmacro %}


{#- The same for the model that writes the stage's table. -#}
{% macro begin_writing(feed, stage, source_stage, is_new, adapts=false) %}
    {% set row = tieout.begin_stage(feed, stage, source_stage, is_new, adapts) %}
    {% do tieout.undo_unfinished(feed, stage) if tieout.on_trino() %}
    {{ return(row) }}
{% endmacro %}


{#- Rows by stage, in one statement. -#}
{% macro write_progress(feed, rows) %}
    {% if rows and tieout.on_trino() %}
        {% do tieout.rewrite_progress(feed, rows) %}
    {% elif rows %}
        {% call statement('write_progress') %}
            merge into {{ tieout.ops('_progress') }} as old
            using (values
                {%- for stage, row in rows.items() %}
                ('{{ stage }}', '{{ row.rules }}', {{ row.from_step }}, {{ row.to_step }}, {{ row.rebuilt_step }}){{ ',' if not loop.last }}
                {%- endfor %}
            ) as new (stage, rules, from_step, to_step, rebuilt_step)
            on old.feed = '{{ feed.name }}' and old.stage = new.stage
            when matched then
                update set rules = new.rules, from_step = new.from_step, to_step = new.to_step, rebuilt_step = new.rebuilt_step
            when not matched then
                insert values ('{{ feed.name }}', new.stage, new.rules, new.from_step, new.to_step, new.rebuilt_step)
        {% endcall %}
    {% endif %}
{% endmacro %}


{% macro rules_changed(feed_name) -%}
    The declaration of {{ feed_name }} has changed in a way that could alter published rows, so its tables were left as they are. To derive them again from the archive, run: {{ tieout.build_command() }} --full-refresh --select landed_{{ feed_name }}+
{%- endmacro %}


{% macro build_command() -%}
    {{ 'tieout run --target ' ~ target.name if target.type == 'trino' else 'dbt build' }}
    {{- ' --target ' ~ target.name if target.type != 'trino' and invocation_args_dict.get('target') }}
{%- endmacro %}


{#- Whether the stage's run adds or removes a load, or starts afresh. -#}
{% macro has_work(feed, stage) %}
    {% set query %}
        select {{ tieout.step(feed, stage, 'from_step') }} = 0
            or exists (select 1 from ({{ tieout.loads(feed, stage) }}) where is_in_force <> was_in_force)
    {% endset %}
    {{ return(tieout.value_of(query)) }}
{% endmacro %}
