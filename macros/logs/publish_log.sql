{#- What the log compares of a row: `_stamp`, which says when it holds, and `_values`, all the rest. -#}
{% macro logged_figures(feed, with_values=true) -%}
    {%- set range = [{'sql': 'effective_to', 'type': 'timestamp'}, {'sql': 'version_number', 'type': 'integer'}] -%}
    {%- set stamp = range if feed.is_history else feed.updated_at + [feed.sequence] | select | list -%}
    {%- set values = feed.columns | reject('in', stamp) | list -%}
    {%- for history in feed.lookups %}{% do values.extend([{'sql': history ~ '_key', 'type': 'uuid'}, {'sql': history ~ '_match', 'type': 'varchar'}]) %}{% endfor -%}
    {{ feed.id }} as _id, {{ '_key, ' if feed.is_history }}{{ tieout.currency(feed) }} as _currency, {% for total in feed.logged_totals %}{{ total.sql }}, {% endfor -%}
    {{ tieout.packed(stamp) }} as _stamp, {{ tieout.packed(values) if with_values else tieout.dialect().no_values }} as _values
{%- endmacro %}

{#- The table's rows and totals by currency, as it stands. A dimension's Unknown member is not counted. Before a fresh start its columns may be others. -#}
{% macro count_table(feed, name, relation) %}
    {% set totals, had = feed.logged_totals, {} %}
    {% for column in (adapter.get_columns_in_relation(relation) if relation and totals else []) %}{% do had.update({column.name | lower: column.is_numeric()}) %}{% endfor %}
    {% set is_split = feed.currency and feed.currency.name | lower in had %}
    {% set figures %}
        select cast({{ feed.currency.sql if is_split else 'null' }} as varchar) as _currency, {{ 'count(*) - %d' % feed.is_history if relation else 0 }} as _rows
        {%- for total in totals %}, sum({{ total.sql if had.get(total.name | lower) else tieout.dialect().as_total % {'value': total.sql, 'type': total.type} if total.name | lower in had else 0 }}) as _total_{{ loop.index }}{% endfor %}
        {{ 'from ' ~ relation if relation }} {{ 'group by 1' if is_split }}
    {% endset %}
    {{ return(tieout.make_scratch(feed, name, figures)) }}
{% endmacro %}

{#- SQL for a total's name in the logs, from its column or from SQL. -#}
{% macro measure(feed, total, currency='_currency') %}{{ (total if total is string else tieout.literal(total.name)) ~ (" || ' ' || coalesce(" ~ currency ~ ", '(no currency)')" if feed.currency else '') }}{% endmacro %}

{#- What the rows `after` change against those `replaced`. A row that changes currency is an update to both. -#}
{% macro moves(feed, after, replaced) %}
    select
        case
            when old._id is null then 'inserted'
            when new._id is null then 'removed'
            when old._stamp is distinct from new._stamp or (old._values is not null and old._values is distinct from new._values) then 'updated'
            else 'unchanged'
        end as _action,
        {{ 'coalesce(new._key, old._key) as _key' if feed.is_history else 'new._currency, old._currency as _old_currency' }}, count(*) as _rows
        {%- for total in feed.logged_totals %}, sum(new.{{ total.sql }}) as _new_{{ loop.index }}, sum(old.{{ total.sql }}) as _old_{{ loop.index }}{% endfor %}
    from {{ after }} as new full join {{ replaced }} as old on new._id = old._id
    group by 1, 2{{ ', 3' if not feed.is_history }}
{% endmacro %}

{#- The row of ops.publish_log. It is hidden until it is confirmed. A fresh start removes all that the table opened with. -#}
{% macro plan_publish(feed, batch, after, replaced, is_whole) %}
    {% set is_fresh, opening, moves = batch.from_step == 0, tieout.scratch(feed, 'opening'), tieout.make_scratch(feed, 'moves', tieout.moves(feed, after, replaced)) %}
    {% set figures = ['opening', 'inserted', 'updated', 'removed', 'closing'] %}
    insert into {{ tieout.ops('_publishes') }}
    with moved as (
        select {% for action in ['inserted', 'updated', 'unchanged', 'removed'] %}coalesce(sum(_rows) filter (where _action = '{{ action }}'), 0) as _{{ action }}, {% endfor %}
            (select coalesce(sum(_rows), 0) from {{ opening }}) as _before
        from {{ moves }}
    ),
    postings as (
        select cast(null as varchar) as name, cast(null as varchar) as _figure, 0 as amount where false
        {%- for total in feed.logged_totals %}
        union all select {{ tieout.measure(feed, total) }}, 'opening', _total_{{ loop.index }} from {{ opening }}
        union all select {{ tieout.measure(feed, total) }}, _action, _new_{{ loop.index }} from {{ moves }}
        union all select {{ tieout.measure(feed, total) ~ ", 'removed', -_total_%d from %s" % (loop.index, opening) if is_fresh
            else tieout.measure(feed, total, '_old_currency') ~ ', _action, -_old_%d from %s' % (loop.index, moves) }}
        {%- endfor %}
    ),
    measures as (
        select name{% for figure in figures %}, cast(coalesce({{ '-' if figure == 'removed' }}sum(amount){{ " filter (where _figure = '%s')" % figure if not loop.last }}, 0) as decimal(38, 10)) as {{ figure }}{% endfor %}
        from postings group by name
    ),
    repeats as ( -- Keys that a snapshot repeated. A lookup may have moved the row all the same.
        select coalesce(max(keys), 0) - (select count(*) from {{ feed.contested }} where _is_moved) as _repeated
        from {{ tieout.ops('_repeats') }} where feed = '{{ feed.name }}' and step > {{ batch.from_step }} and {{ not is_fresh }}
    )
    select
        '{{ feed.name }}', '{{ invocation_id }}', {{ batch.to_step }}, {{ tieout.this_moment() }}, _before, _inserted, _updated,
        greatest(_repeated, 0) + {% if feed.is_history and not is_fresh %}(
            {%- set attempts = 'select load_id from (' ~ tieout.loads(feed, feed.batch) ~ ') as loads where is_in_force and not was_in_force and is_attempt' %}
            select count(distinct _key) from {{ tieout.by_index(feed.records, '_load_id', attempts) }} as records
            where _outcome = 'loaded' and not _is_deleted and _load_id in ({{ attempts }}) and {{ tieout.lacks('select _key from ' ~ moves ~ " where _action <> 'unchanged'") }}
        ){% else %}_unchanged{% endif %},
        {{ '_before, _inserted' if is_fresh else '_removed, _before + _inserted - _removed' }}, '{{ 'whole table' if is_whole else 'touched keys' }}',
        (select {{ tieout.dialect().figures }} from measures{{ ' where ' ~ figures | join(' <> 0 or ') ~ ' <> 0' if feed.currency }}),
        {{ tieout.table_version() }}
    from moved, repeats
{% endmacro %}

{% macro planned(feed) %}{{ tieout.ops('_publishes') }} where feed = '{{ feed.name }}' and planned_on is not null{% endmacro %}

{#- Those of the planned closing figures that the table does not really have. -#}
{% macro unbalanced(feed) -%}
    {% set closing = tieout.count_table(feed, 'closing', this) %}
    select name, sum(held) as in_table, sum(logged) as in_log from (
        select 'count of rows' as name, _rows as held, 0 as logged from {{ closing }}
        union all select 'count of rows', 0, rows_after from {{ tieout.planned(feed) }}
        {%- for total in feed.logged_totals %}
        union all select {{ tieout.measure(feed, total) }}, coalesce(_total_{{ loop.index }}, 0), 0 from {{ closing }}
        {%- endfor %}
        union all select name, 0, closing from (select totals from {{ tieout.planned(feed) }}) as planned cross join {{ tieout.dialect().closings }} as measures (name, closing)
    ) as sides group by name having sum(held) <> sum(logged)
{%- endmacro %}

{#- The deliveries that are now in the table, and the publish, unless it only repeated that of a killed build. -#}
{% macro confirm_publish(feed) %}
    insert into {{ tieout.ops('_events') }}
    with loads as ({{ tieout.loads(feed, feed.batch) }})
    select feed, '{{ invocation_id }}', delivery_id, 'ok', added_step, null, {{ tieout.this_moment() }} from loads
    where is_in_force and not was_in_force and (is_attempt or delivery_id not in (select delivery_id from loads where was_in_force));
    {% if not tieout.dialect().has_transactions %}delete from {{ tieout.planned(feed) }} and rows_inserted + rows_updated + rows_removed = 0 and exists (
        select 1 from {{ tieout.ops('_publishes') }} where feed = '{{ feed.name }}' and planned_on is null and step > nullif({{ tieout.step(feed.name, feed.batch, 'from_step') }}, 0));{% endif %}
    update {{ tieout.ops('_publishes') }} set planned_on = null where feed = '{{ feed.name }}' and planned_on is not null;
{% endmacro %}

{#- Without transactions a build can stop between its plan and the confirmation. The plan stands if the table has changed since. -#}
{% macro settle_log(feed) %}
    {{ return('') if not tieout.value_of('select count(*) from ' ~ tieout.planned(feed)) }}
    {% do tieout.run('delete from ' ~ tieout.planned(feed) ~ ' and planned_on = ' ~ tieout.table_version()) %}
    {% do tieout.run('update ' ~ tieout.ops('_publishes') ~ " set planned_on = null where feed = '" ~ feed.name ~ "' and planned_on is not null") %}
{% endmacro %}
