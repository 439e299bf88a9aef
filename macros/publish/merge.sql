{#- A fact or dimension is a stock incremental model. Its strategy gates a batch, logs it, and then merges it by key. -#}
{% macro merged_by(key, name, timed_by=none) %}
    {%- do config(materialized='incremental', incremental_strategy='tieout_merge', unique_key=key, on_schema_change='ignore',
        pre_hook="{{ tieout.before_publish('" ~ name ~ "') }}", post_hook="{{ tieout.after_publish('" ~ name ~ "') }}", **tieout.table_config(timed_by)) -%}
{% endmacro %}

{% macro before_publish(name) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set feed = tieout.feed(name) %}
    {% do tieout.take_turn(feed) %}
    {% set stages = tieout.progress(name) %}
    {% do tieout.settle_log(feed) if not tieout.dialect().has_transactions %}
    {% if feed.is_history %}
        {% set batch = tieout.next_batch(stages.get('published'), stages.get('snap'), not is_incremental()) %}
        {% do tieout.insist_on_landed(name) %}
        {% do tieout.insist_on_snapshot(feed, batch) %}
        {% do tieout.write_progress(name, {'publishing': batch}) %}
    {% else %}
        {% set batch = tieout.stage_batch(name, not is_incremental()) %}
        {% for stage, theirs in tieout.lookup_batches(feed, stages).items() if batch.from_step > 0 and theirs.from_step != theirs.to_step %}
            {% do tieout.run(tieout.contest_moved_lookups(feed, stage[7:], theirs.from_step)) %}
        {% endfor %}
    {% endif %}
    {#- dbt makes a new table without the strategy. Where that cannot be rolled back, its rows are gated in a copy first. -#}
    {% if not is_incremental() %}
        {% do tieout.count_table(feed, 'opening', load_relation(this)) %}
        {% do tieout.admit(feed, batch, tieout.make_scratch(feed, 'written', sql)) if not tieout.dialect().has_transactions %}
    {% endif %}
{% endmacro %}

{#- What the project's `get_incremental_tieout_merge_sql` returns. dbt looks for a strategy in no package. -#}
{% macro merge_by_key(arguments) %}
    {% set feed, written = tieout.feed(model.name.partition('_')[2]), arguments.temp_relation %}
    {% set batch = tieout.progress(feed.name)[feed.batch] %}
    {% set work = 'select exists (' ~ tieout.loads(feed, feed.batch) ~ ' and is_touched)' ~ (' or exists (select 1 from ' ~ feed.contested ~ ')' if feed.lookups else '') %}
    {{ return('select 1 as nothing_new') if batch.from_step > 0 and not tieout.value_of(work) }}
    {% do tieout.run('analyze ' ~ written) if tieout.dialect().needs_statistics %}
    {% do tieout.count_table(feed, 'opening', load_relation(this)) %}
    {% do tieout.admit(feed, batch, written) %}
    {{ return(tieout.upsert(feed, written, arguments.dest_columns) if batch.from_step > 0 else tieout.replace_with(written)) }}
{% endmacro %}

{#- Gate the table as it would be with the `written` rows in place of the `replaced` ones. Then note what a person should know, and the plan. -#}
{% macro admit(feed, batch, written) %}
    {% set after = '(select ' ~ tieout.logged_figures(feed) ~ ' from ' ~ written ~ ' as written where _key is not null)' %}
    {% set replaced = tieout.make_scratch(feed, 'replaced', 'select * from ' ~ after ~ ' as nothing limit 0' if batch.from_step == 0
        else tieout.replaced_versions(feed, batch) if feed.is_history else tieout.replaced_facts(feed)) %}
    {% set whole = written if batch.from_step == 0 else '(select * from ' ~ this ~ ' where ' ~ feed.id ~ ' is null union all select * from ' ~ this
        ~ ' where ' ~ feed.id ~ ' is not null and ' ~ tieout.lacks('select _id from ' ~ replaced, feed.id) ~ ' union all select * from ' ~ written ~ ')' %}
    {% set is_whole = tieout.checks_whole(feed) %}
    {% do log(this.identifier ~ ' is large, so this load checks the keys that it touched. `dbt test` checks everything.', info=true) if not is_whole %}
    {% do tieout.gates(feed, batch, whole if is_whole else written, replaced, is_whole) %}
    {% do tieout.run(tieout.restated_versions(feed, batch, after, replaced) if feed.is_history else tieout.fact_findings(feed, batch, replaced)) %}
    {% do tieout.run(tieout.name_ties(feed)) %}
    {% do tieout.run(tieout.plan_publish(feed, batch, after, replaced, is_whole)) %}
{% endmacro %}

{#- The watermark is written last. A build that stops before it leaves the same batch to the next, and merging twice changes nothing. -#}
{% macro after_publish(name) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set feed, stages, tables = tieout.feed(name), tieout.progress(name), tieout.ops_tables() %}
    {% set batch, is_planned = stages[feed.batch], tieout.value_of('select count(*) from ' ~ tieout.planned(feed)) %}
    {% do tieout.run('analyze ' ~ this) if batch.from_step == 0 and tieout.dialect().needs_statistics %}
    {% do tieout.admit(feed, batch, this) if batch.from_step == 0 and not is_planned %}
    {% if batch.from_step == 0 or is_planned %}
        {% do tieout.gate('control_total', tieout.unbalanced(feed)) %}
        {% do tieout.run(tieout.standing_findings(feed) ~ tieout.confirm_publish(feed)) %}
    {% endif %}
    {% do tieout.run(tieout.standing_views(feed)) if batch.from_step == 0 or ('_controls_' ~ name) | lower not in tables %}
    {% do tieout.write_progress(name, dict(tieout.lookup_batches(feed, stages), published=batch)) %}
    {% do tieout.check_closes(feed) if ('_closed_' ~ name) | lower in tables and not feed.is_history %}
    {% do tieout.drop_scratch(feed, ['opening', 'written', 'replaced', 'latest', 'rivals', 'withdrawn', 'moves', 'closing']) %}
{% endmacro %}
