{#- ops._progress holds the watermarks. A stage's batch takes it from one step of landing to a later one, and step 0 is a fresh start. -#}
{% macro progress(name) %}
    {% set stages = {} %}
    {% for row in run_query('select * from ' ~ tieout.ops('_progress') ~ " where feed = '" ~ name ~ "' and rules <> ''") %}
        {% do stages.update({row.stage: {'rules': row.rules, 'from_step': row.from_step, 'to_step': row.to_step, 'rebuilt_step': row.rebuilt_step}}) %}
    {% endfor %}
    {{ return(stages) }}
{% endmacro %}

{#- The batch that takes a table from its `own` watermark up to that of its `source`. -#}
{% macro next_batch(own, source, is_new) %}
    {{ exceptions.raise_compiler_error("The models before " ~ this.identifier ~ " have not run. "
        ~ "Run: " ~ tieout.build_command() ~ " --select +" ~ model.name) if not source }}
    {% set is_fresh = is_new or not own or own.rules != source.rules or own.to_step < source.rebuilt_step %}
    {{ return(dict(source, from_step=0 if is_fresh else own.to_step, rebuilt_step=source.to_step if is_fresh else own.rebuilt_step)) }}
{% endmacro %}

{% macro write_progress(name, stages) %}
    {% call statement('write_progress') %}
        merge into {{ tieout.ops('_progress') }} as old
        using (values
            {%- for stage, row in stages.items() %}
            ('{{ stage }}', '{{ row.rules }}', {{ row.from_step }}, {{ row.to_step }}, {{ row.rebuilt_step }}){{ ',' if not loop.last }}
            {%- endfor %}
        ) as new (stage, rules, from_step, to_step, rebuilt_step)
        on old.feed = '{{ name }}' and old.stage = new.stage
        when matched then update set rules = new.rules, from_step = new.from_step, to_step = new.to_step, rebuilt_step = new.rebuilt_step
        when not matched then insert values ('{{ name }}', new.stage, new.rules, new.from_step, new.to_step, new.rebuilt_step)
    {% endcall %}
{% endmacro %}

{#- A feed's loads as one stage sees them: `was_in_force` before its batch, and `is_in_force` after. Trino plans a view anew at each use, so it reads a copy. -#}
{% macro loads(feed, stage, relation=none) -%}
    select * from {{ relation or (tieout.scratch(feed, 'batch') if stage == 'staged' and not tieout.dialect().has_temp_tables else tieout.ops('_stage_loads')) }} where feed = '{{ feed.name }}' and stage = '{{ stage }}'
{%- endmacro %}

{#- A feed's records, or at least those of the `loads` that meet a condition. -#}
{% macro records_of(records, condition) %}{{ tieout.by_index(records, '_load_id', 'select load_id from loads where ' ~ condition) }}{% endmacro %}

{#- A stage's `from_step` or `to_step`, as a scalar subquery. -#}
{% macro step(name, stage, bound='to_step') -%}
    (select max({{ bound }}) from {{ tieout.ops('_progress') }} where feed = '{{ name }}' and stage = '{{ stage }}')
{%- endmacro %}

{#- Set the batch that stg_<feed> shows: what has landed and is not yet in the fact or snapshot. That
    model calls this again, saying whether its table `is_new`, since it may have been selected alone. -#}
{% macro stage_batch(name, is_new=none) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set feed, is_staging = tieout.feed(name), is_new is none %}
    {% do tieout.take_turn(feed) %}
    {% do tieout.insist_on_landed(name) %}
    {% set stages = tieout.progress(name) %}
    {% if is_staging %}
        {% set table = tieout.part('snap' if feed.is_history else 'fct', name) %}
        {% set is_new = not table or not load_relation(table) or (flags.FULL_REFRESH and not feed.is_history) %}
    {% endif %}
    {% set batch = tieout.next_batch(stages.get('snap' if feed.is_history else 'published'), stages.get('landed'), is_new) %}
    {#- The view was made under other rules, or never. -#}
    {% do tieout.next_batch(none, none, true) if not is_staging and stages.get('staged', {}).get('rules') != batch.rules %}
    {% if is_staging or stages.staged != batch %}
        {#- Where a view is bound to its tables, only landing drops this one, along with the records. -#}
        {% set is_kept = tieout.dialect().binds_views and ('_contested_' ~ name) | lower in tieout.ops_tables() %}
        {% do tieout.run(('delete from ' if is_kept else 'drop table if exists ') ~ feed.contested) %}
        {% do tieout.write_progress(name, {'staged': batch}) %}
        {% do tieout.make_scratch(feed, 'batch', tieout.loads(feed, 'staged', tieout.ops('_stage_loads'))) if not tieout.dialect().has_temp_tables %}
        {% do tieout.run(('insert into %s\n' if is_kept else 'create table %s as\n') % feed.contested ~ tieout.contested_keys(feed)) %}
    {% endif %}
    {{ return('' if is_staging else batch) }}
{% endmacro %}

{#- Run SQL inside the model's transaction, opening it if need be. `run_query` opens none. -#}
{% macro run(sql) %}{% if sql | trim %}{% call statement('tieout') %}{{ sql }}{% endcall %}{% endif %}{% endmacro %}
{% macro value_of(query) %}{{ return(run_query(query)[0][0]) }}{% endmacro %}
