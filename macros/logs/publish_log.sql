{#- A dimension's Unknown member is no version, and is not counted. -#}
{% macro row_count(feed) %}count(*){{ ' - 1' if feed.is_history }}{% endmacro %}

{#- What the log compares of a row: `_stamp`, which says when it holds, and `_values`, all the rest. -#}
{% macro logged_figures(feed, with_values=true) -%}
    {%- set range = [{'sql': 'effective_to', 'type': 'timestamp'}, {'sql': 'version_number', 'type': 'integer'}] -%}
    {%- set stamp = range if feed.is_history else feed.updated_at + [feed.sequence] | select | list -%}
    {%- set values = feed.columns | reject('in', stamp) | list -%}
    {%- for history in feed.lookups %}{% do values.extend([{'sql': history ~ '_key', 'type': 'uuid'}, {'sql': history ~ '_match', 'type': 'varchar'}]) %}{% endfor -%}
    {{ feed.id }} as _id, {{ '_key, ' if feed.is_history }}{{ feed.currency.sql ~ ' as _currency, ' if feed.currency }}{% for total in feed.logged_totals %}{{ total.sql }}, {% endfor -%}
    {{ tieout.packed(stamp) }} as _stamp, {{ tieout.packed(values) if with_values else tieout.dialect().no_values }} as _values
{%- endmacro %}

{% macro note_opening(feed) %}
    {% set existing, totals, had = load_relation(this), feed.logged_totals, {} %}
    {% for column in (adapter.get_columns_in_relation(this) if existing and totals else []) %}{% do had.update({column.name | lower: column.is_numeric()}) %}{% endfor %}
    {% set is_split = feed.currency and feed.currency.name | lower in had %}
    {% set opening %}
        select cast({{ feed.currency.sql if is_split else 'null' }} as varchar) as _currency, {{ tieout.row_count(feed) if existing else 0 }} as _rows
        {%- for total in totals %}, coalesce(sum({{ total.sql if had.get(total.name | lower) else tieout.dialect().as_total % {'value': total.sql, 'type': total.type} if total.name | lower in had else 0 }}), 0) as {{ total.sql }}{% endfor %}
        {{ 'from ' ~ this if existing }} {{ 'group by 1' if is_split }}
    {% endset %}
    {% do tieout.make_scratch(feed, 'opening', opening) %}
{% endmacro %}

{#- The row of ops.publish_log: what the rows `after` change against those `replaced`. It is hidden until it is confirmed. -#}
{% macro plan_publish(feed, batch, after, replaced, is_whole) %}
    {% set totals, is_fresh, figures = [] if feed.currency else feed.logged_totals, batch.from_step == 0, {} %}
    {% for total in totals %}
        {% set exact = 'cast(%s as decimal(38, 10))' %}
        {% set inserted, updated, removed = '_inserted_' ~ loop.index, '_updated_' ~ loop.index, total.sql if is_fresh else '-_removed_' ~ loop.index %}
        {% do figures.update({tieout.literal(total.name): {'opening': exact % total.sql, 'inserted': exact % inserted, 'updated': exact % updated, 'removed': exact % removed,
            'closing': exact % ('%s - (%s) + %s + %s' % (total.sql, removed, inserted, updated))}}) %}
    {% endfor %}
    insert into {{ tieout.ops('_publishes') }}
    with changes as {{ tieout.dialect().inlined }} (
        select {{ 'coalesce(new._key, old._key) as _key,' if feed.is_history }}
            {%- for total in totals %} new.{{ total.sql }} as _new_{{ loop.index }}, old.{{ total.sql }} as _old_{{ loop.index }},{% endfor %}
            case
                when old._id is null then 'inserted'
                when new._id is null then 'removed'
                when old._stamp is distinct from new._stamp or (old._values is not null and old._values is distinct from new._values) then 'updated'
                else 'unchanged'
            end as _action
        from {{ after }} as new full join {{ replaced }} as old on new._id = old._id
    ),
    moved as (
        select {% for action in ['inserted', 'updated', 'unchanged', 'removed'] %}{{ ', ' if not loop.first }}count(*) filter (where _action = '{{ action }}') as _{{ action }}
            {%- for total in totals if action != 'unchanged' %}, coalesce(sum(_new_{{ loop.index }}) filter (where _action = '{{ action }}'), 0)
                - coalesce(sum(_old_{{ loop.index }}) filter (where _action = '{{ action }}'), 0) as _{{ action }}_{{ loop.index }}{% endfor %}
        {% endfor %} from changes
    ),
    repeats as ( -- Keys that a snapshot repeated. A lookup may have moved the row all the same.
        select coalesce(max(keys), 0) - (select count(*) from {{ feed.contested }} where _is_moved) as _repeated
        from {{ tieout.ops('_repeats') }} where feed = '{{ feed.name }}' and step > {{ batch.from_step }} and {{ not is_fresh }}
    )
    select
        '{{ feed.name }}', '{{ invocation_id }}', {{ batch.to_step }}, {{ tieout.this_moment() }}, _rows, _inserted, _updated,
        greatest(_repeated, 0) + {% if feed.is_history and not is_fresh %}(
            {%- set attempts = 'select load_id from (' ~ tieout.loads(feed, feed.batch) ~ ') as loads where is_in_force and not was_in_force and is_attempt' %}
            select count(distinct _key) from {{ tieout.by_index(feed.records, '_load_id', attempts) }} as records
            where _outcome = 'loaded' and not _is_deleted and _load_id in ({{ attempts }}) and {{ tieout.lacks("select _key from changes where _action <> 'unchanged'") }}
        ){% else %}_unchanged{% endif %},
        {{ '_rows, _inserted' if is_fresh else '_removed, _rows + _inserted - _removed' }}, '{{ 'whole table' if is_whole else 'touched keys' }}',
        {{ tieout.figures_by_currency(feed, after, replaced, is_fresh) if feed.currency and not feed.is_history else tieout.figures(figures) }},
        {{ tieout.table_version() }}
    from {{ '(select coalesce(sum(_rows), 0) as _rows from %s)' % tieout.scratch(feed, 'opening') if feed.currency else tieout.scratch(feed, 'opening') }} as opening, moved, repeats
{% endmacro %}

{% macro planned(feed) %}{{ tieout.ops('_publishes') }} where feed = '{{ feed.name }}' and planned_on is not null{% endmacro %}

{#- The planned row, unless its closing figures are those that the table really has. -#}
{% macro unbalanced(feed) -%}
    select * from (select {{ tieout.row_count(feed) }} as rows_in_table{% for total in feed.logged_totals if not feed.currency %}, coalesce(sum({{ total.sql }}), 0) as {{ total.sql }}{% endfor %} from {{ this }}) as closing
    where not exists (
        select 1 from {{ tieout.planned(feed) }} and rows_after = closing.rows_in_table
        {%- for total in feed.logged_totals if not feed.currency %} and {{ tieout.dialect().figure % {'map': 'totals', 'name': tieout.literal(total.name), 'figure': 'closing'} }} = closing.{{ total.sql }}{% endfor %}
    )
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
