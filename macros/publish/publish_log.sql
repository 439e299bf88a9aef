{% macro logged_totals(feed) %}
    {{ return([] if feed.is_history else feed.totals) }}
{% endmacro %}


{#- A dimension's Unknown member is no version, and is not counted. -#}
{% macro row_count(feed) -%}
    count(*){{ ' - 1' if feed.is_history }}
{%- endmacro %}


{#-
    What the log compares of a row: `_stamp`, which says when it holds, and `_values`, all the rest.
    The second is left out for old rows that can differ only with their stamp.
-#}
{% macro logged_figures(feed, with_values=true) -%}
    {%- set range = [{'sql': 'effective_to', 'type': 'timestamp'}, {'sql': 'version_number', 'type': 'integer'}] -%}
    {%- set stamp = range if feed.is_history else feed.updated_at + [feed.sequence] | select | list -%}
    {%- set values = feed.columns | reject('in', stamp) | list -%}
    {%- for history in feed.lookups -%}
        {%- do values.extend([{'sql': history ~ '_key', 'type': 'uuid'}, {'sql': history ~ '_match', 'type': 'varchar'}]) -%}
    {%- endfor -%}
    {{ feed.name ~ '_key' if feed.is_history else '_key' }} as _id, {{ '_key, ' if feed.is_history }}
    {%- for total in tieout.logged_totals(feed) %}{{ total.sql }}, {% endfor -%}
    {{ tieout.packed(stamp) }} as _stamp, {{ tieout.packed(values) if with_values else 'null' }} as _values
{%- endmacro %}


{#- False if the row `new` equals the row `old` that it replaces, and null if either is missing. -#}
{% macro is_changed() -%}
    case when old._id = new._id then
        old._stamp is distinct from new._stamp or (old._values is not null and old._values is distinct from new._values)
    end
{%- endmacro %}


{#- One row: the opening figures, what the rows `after` change against those replaced, and the closing figures. -#}
{% macro movements(feed, intent, after, whole) %}
    {% set is_fresh = intent.from_step == 0 %}
    {% set totals = tieout.logged_totals(feed) %}
    with changes as (
        select
            count(*) filter (where old._id is null) as _inserted,
            count(*) filter (where {{ tieout.is_changed() }}) as _updated,
            count(*) filter (where not {{ tieout.is_changed() }}) as _unchanged,
            count(*) filter (where new._id is null) as _removed
            {%- for total in totals %},
            coalesce(sum(new.{{ total.sql }}) filter (where old._id is null), 0) as inserted_{{ loop.index }},
            coalesce(sum(new.{{ total.sql }}) filter (where old._id = new._id), 0)
                - coalesce(sum(old.{{ total.sql }}) filter (where old._id = new._id), 0) as updated_{{ loop.index }},
            coalesce(sum(old.{{ total.sql }}) filter (where new._id is null), 0) as removed_{{ loop.index }}
            {%- endfor %}
        from {{ after }} as new
        full join {{ tieout.scratch(feed, 'replaced') }} as old on new._id = old._id
    ),

    closing as (
        select {{ tieout.row_count(feed) }} as _rows{% for total in totals %}, coalesce(sum({{ total.sql }}), 0) as {{ total.sql }}{% endfor %}
        from {{ whole }}
    ),

    -- Keys that a snapshot repeated. A lookup may have moved the row all the same.
    repeats as (
        select coalesce(max(keys), 0) - (select count(*) from {{ tieout.contested(feed) }} where _is_moved) as _keys
        from {{ tieout.ops('_repeats') }}
        where feed = '{{ feed.name }}' and step > {{ intent.from_step }} and {{ not is_fresh }}
    )

    select
        opening._rows as rows_before,
        _inserted as rows_inserted,
        _updated as rows_updated,
        {{ tieout.unchanged_keys(feed, after) if feed.is_history and not is_fresh else '_unchanged' }}
            + greatest(repeats._keys, 0) as rows_unchanged,
        {{ 'opening._rows' if is_fresh else '_removed' }} as rows_removed,
        closing._rows as rows_after
        {%- for total in totals %},
        opening.{{ total.sql }} as {{ tieout.movement(total, 'opening') }},
        inserted_{{ loop.index }} as {{ tieout.movement(total, 'inserted') }},
        updated_{{ loop.index }} as {{ tieout.movement(total, 'updated') }},
        {{ 'opening.' ~ total.sql if is_fresh else 'removed_' ~ loop.index }} as {{ tieout.movement(total, 'removed') }},
        closing.{{ total.sql }} as {{ tieout.movement(total, 'closing') }}
        {%- endfor %}
    from {{ tieout.scratch(feed, 'opening') }} as opening, changes, closing, repeats
{% endmacro %}


{% macro movement(total, kind) -%}
    "{{ kind }}_of_{{ total.name }}"
{%- endmacro %}


{#- The publish, and the deliveries that are now in the table. -#}
{% macro log_publish(feed, intent, movements, is_whole) %}
    {% set totals = tieout.logged_totals(feed) %}
    insert into {{ tieout.ops('_publishes') }}
    select
        '{{ feed.name }}', '{{ invocation_id }}', {{ intent.to_step }}, {{ tieout.this_moment() }},
        rows_before, rows_inserted, rows_updated, rows_unchanged, rows_removed, rows_after,
        '{{ 'whole table' if is_whole else 'touched keys' }}',
        map(
            array[{% for total in totals %}'{{ total.name }}'{{ ', ' if not loop.last }}{% endfor %}],
            array[{% for total in totals %}
                row({% for kind in ['opening', 'inserted', 'updated', 'removed', 'closing'] -%}
                    cast({{ tieout.movement(total, kind) }} as decimal(38, 10)){{ ', ' if not loop.last }}
                {%- endfor %}){{ ',' if not loop.last }}
            {%- endfor %}]
        )
    from {{ movements }};

    insert into {{ tieout.ops('_events') }}
    with loads as ({{ tieout.loads(feed, 'published:next') }})
    select feed, '{{ invocation_id }}', delivery_id, 'ok', added_step, null, {{ tieout.this_moment() }}
    from loads
    where is_in_force and not was_in_force and (is_attempt or delivery_id not in (select delivery_id from loads where was_in_force));
{% endmacro %}
