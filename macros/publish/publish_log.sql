{#-
    Around the write of a fact or dimension, in its transaction. `open_publish` notes the opening
    figures and the rows that this build replaces. `close_publish` removes those of them that the
    upsert left, and logs what changed by reading the table itself. Row ids hold still within a
    transaction, and new rows get higher ones.
-#}
{% macro open_publish(feed, progress, old_rows) %}
    {% set existing = load_relation(this) %}
    {% set totals = [] if feed.is_history else feed.totals %}
    {% set had = adapter.get_columns_in_relation(this) | map(attribute='name') | list if existing and totals else [] %}
    create or replace temp table tieout_opening as
    select
        {{ tieout.row_count(feed) if existing else 0 }} as _rows,
        {{ 'coalesce(max(rowid), -1)' if progress.from_step > 0 else -1 }} as _last_row
        {%- for total in totals %},
        coalesce(sum({{ 'try_cast(' ~ total.sql ~ ' as ' ~ total.type ~ ')' if total.name in had else 0 }}), 0) as {{ total.sql }}
        {%- endfor %}
    from {{ this if existing else '(select 1)' }};

    create or replace temp table tieout_resolved (_row bigint);
    drop table if exists tieout_before;
    {% if progress.from_step > 0 %}
        create temp table tieout_before as {{ old_rows }};
    {% elif is_incremental() %}
        delete from {{ this }};
    {% endif %}
{% endmacro %}


{% macro close_publish(feed, figures, is_whole) %}
    {% set is_fresh = tieout.progress(feed.name).published.from_step == 0 %}
    {% set totals = [] if feed.is_history else feed.totals %}
    {% set last_row = run_query('select _last_row from tieout_opening')[0][0] %}
    create or replace temp view tieout_written as select * from {{ this }} where rowid > {{ last_row }};
    create or replace temp view tieout_after as select {{ figures }} from tieout_written where _key is not null;
    {% if is_fresh %}
        create temp table tieout_before as select 0 as _row, * from tieout_after limit 0;
    {% else %}
        delete from {{ this }} where rowid in (select _row from tieout_before);
    {% endif %}

    insert into {{ tieout.ops('_publishes') }}
    with changes as (
        select
            count(*) filter (old._id is null) as _inserted,
            count(*) filter (old._id = new._id and old._values is distinct from new._values) as _updated,
            count(*) filter (old._values = new._values) as _unchanged,
            count(*) filter (new._id is null) as _removed
            {%- for total in totals %},
            {
                inserted: coalesce(sum(new.{{ total.sql }}) filter (old._id is null), 0),
                updated: coalesce(sum(new.{{ total.sql }}) filter (old._id = new._id), 0)
                    - coalesce(sum(old.{{ total.sql }}) filter (old._id = new._id), 0),
                removed: coalesce(sum(old.{{ total.sql }}) filter (new._id is null), 0)
            } as {{ total.sql }}
            {%- endfor %}
        from tieout_after as new
        full join tieout_before as old on new._id = old._id
    ),

    closing as (
        select {{ tieout.row_count(feed) }} as _rows{% for total in totals %}, coalesce(sum({{ total.sql }}), 0) as {{ total.sql }}{% endfor %}
        from {{ this }}
    ),

    repeats as (
        select coalesce(max(keys), 0) as _keys
        from {{ tieout.ops('_repeats') }}
        where feed = '{{ feed.name }}' and step > {{ tieout.step(feed, 'published', 'from_step') }} and {{ not is_fresh }}
    )

    select
        '{{ feed.name }}', '{{ invocation_id }}', {{ tieout.step(feed, 'published') }}, {{ tieout.this_moment() }},
        opening._rows,
        _inserted,
        _updated + (select count(distinct _row) from tieout_resolved),
        {{ tieout.unchanged_keys(feed) if feed.is_history else '_unchanged' }}
            + greatest(repeats._keys - (select count(distinct _row) from tieout_resolved), 0),
        {{ 'opening._rows' if is_fresh else '_removed' }},
        closing._rows,
        '{{ 'whole table' if is_whole else 'touched keys' }}',
        map {
            {%- for total in totals %}
            '{{ total.name }}': {
                opening: opening.{{ total.sql }},
                inserted: changes.{{ total.sql }}.inserted,
                updated: changes.{{ total.sql }}.updated,
                removed: {{ 'opening.' ~ total.sql if is_fresh else 'changes.' ~ total.sql ~ '.removed' }},
                closing: closing.{{ total.sql }}
            },
            {%- endfor %}
        }
    from tieout_opening as opening, changes, closing, repeats;

    {{ tieout.log_published(feed) }}
{% endmacro %}


{#- A dimension's Unknown member is no version, and is not counted. -#}
{% macro row_count(feed) -%}
    count(*){{ ' - 1' if feed.is_history }}
{%- endmacro %}


{#- Log the deliveries that are now in the table, and bring the feed's standing findings up to date. -#}
{% macro log_published(feed) %}
    insert into {{ tieout.ops('_events') }}
    select feed, '{{ invocation_id }}', delivery_id, 'ok', added_step, null, {{ tieout.this_moment() }}
    from ({{ tieout.loads(feed, 'published') }}) as loads
    where is_in_force and not was_in_force and (is_attempt or delivery_id not in (
        select delivery_id from ({{ tieout.loads(feed, 'published') }}) where was_in_force
    ));

    delete from {{ tieout.ops('_findings') }} where feed = '{{ feed.name }}' and stage = 'published' and delivery_id is null;
    {% if feed.updated_at %}
        insert into {{ tieout.ops('_findings') }}
        select
            '{{ feed.name }}', 'published', 'HELD_RECORDS', false, null, count(*), sum({{ tieout.first_total(feed) }}),
            'Records are dated after the newest delivery, the first at ' || min(_updated_at) || ' UTC. They wait for that time.',
            'select * from held_{{ feed.name }}'
        from ({{ tieout.waiting_records(feed, tieout.part('records', feed.name)) }})
        having count(*) > 0;
    {% endif %}
{% endmacro %}
