{#-
    A view that is left as it is while its query and the declarations are unchanged. Its hooks run
    either way. Without feeds it is not made: another project may have its own use for the schema `ops`.
-#}
{% materialization tieout_view, default %}
    {{ return(tieout.nothing_to_build()) if not tieout.loads_feeds() }}
    {% set view = this.incorporate(type='view') %}
    {% set existing = load_cached_relation(this) %}
    {% set name = tieout.standing_name(this.schema, this.identifier) if existing and this.database == target.database else none %}
    {#- A column's type can change under an unchanged query. -#}
    {% set definition = tieout.marked_view(name, sql, [tieout.declarations(), config.get('view_security')]) %}
    {% set opens = definition or (pre_hooks + post_hooks) | selectattr('transaction') | list %}

    {% do tieout.run_own_hooks(pre_hooks, false) %}
    {% do tieout.run_own_hooks(pre_hooks, true) %}
    {% if definition %}
        {% do drop_relation_if_exists(existing) if existing and not existing.is_view %}
        {% call statement('main') %}
            {{ 'drop view if exists ' ~ view ~ ';' if target.type == 'duckdb' }}
            {{ get_create_view_as_sql(view, definition) }}
        {% endcall %}
    {% else %}
        {% do tieout.execute_sql('select 1') if opens %}
        {% call noop_statement('main', 'unchanged') %}{{ sql }}{% endcall %}
    {% endif %}
    {% do apply_grants(view, config.get('grants'), should_revoke=existing is not none) if config.get('grants') %}
    {% do persist_docs(view, model) if config.get('persist_docs') %}
    {% do tieout.run_own_hooks(post_hooks, true) %}
    {% do adapter.commit() if opens %}
    {% do tieout.run_own_hooks(post_hooks, false) %}
    {{ return({'relations': [view]}) }}
{% endmaterialization %}


{#- dbt's own `run_hooks` sends a `commit` before those outside the transaction, which Trino refuses. -#}
{% macro run_own_hooks(hooks, inside_transaction) %}
    {% for hook in hooks if hook.transaction == inside_transaction %}
        {% set rendered = render(hook.sql) | trim %}
        {% if rendered %}
            {% call statement(auto_begin=inside_transaction) %}{{ rendered }}{% endcall %}
        {% endif %}
    {% endfor %}
{% endmacro %}
