{#-
    Adds a model's rows to its table, or replaces the table when its stage starts from step 0.
    dbt's incremental materialization would write them twice, through a temporary table.
    On Trino, rows to be published wait in a scratch table until the gates have passed them.
-#}
{% materialization tieout_table, default %}
    {% set prefix, _, name = model.name.partition('_') %}
    {% set feed = {'name': name} %}
    {% set stage = 'records' if prefix == 'records' else 'published' %}
    {% set relation = this.incorporate(type='table') %}

    {{ tieout.run_own_hooks(pre_hooks, false) }}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}
    {% set is_fresh = tieout.intent(feed, stage).from_step == 0 %}
    {% set waits = tieout.on_trino() and stage == 'published' %}
    {% do tieout.note_savepoint(feed, stage) if not waits %}
    {% call statement('main') %}
        {% if waits %}
            create or replace table {{ tieout.scratch(feed, 'written') }} as
        {% elif is_fresh %}
            {{ tieout.replace_table() }}
        {% else %}
            insert into {{ this }}{{ ' by name' if not tieout.on_trino() }}
        {% endif %}
        {{ sql }}
    {% endcall %}
    {{ run_hooks(post_hooks, inside_transaction=true) }}

    {% do create_indexes(relation) if is_fresh %}
    {% do apply_grants(relation, config.get('grants'), should_revoke=true) %}
    {% do persist_docs(relation, model) %}
    {% do adapter.commit() %}
    {{ tieout.run_own_hooks(post_hooks, false) }}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{% macro replace_table() -%}
    create or replace table {{ this }} {{ properties() if tieout.on_trino() }} as
{%- endmacro %}


{#- A project's own `+full_refresh` does not count: a feed's tables start afresh together or not at all. -#}
{% macro is_new(relation) %}
    {{ return(not execute or load_relation(relation) is none or flags.FULL_REFRESH) }}
{% endmacro %}
