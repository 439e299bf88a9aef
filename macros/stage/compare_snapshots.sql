{#- What new snapshots show against their predecessors: unchanged keys, and two findings. -#}
{% macro compare_snapshots(feed, step) %}
    {% set outcomes = tieout.staged_outcomes(feed.name, tieout.part('outcomes', feed.name)) %}
    {% set new %}
        with new_loads as ({{ tieout.new_loads(feed, 'records:next') }}),

        new_records as (
            select _load_id, _key, _outcome from {{ this }} where _load_id in (select load_id from new_loads)
        )
    {% endset %}

    insert into {{ tieout.ops('_repeats') }}
    {{ new }}
    select
        '{{ feed.name }}',
        {{ step }},
        count(distinct _key) + (
            select coalesce(max(quiet_keys), 0)
            from {{ tieout.ops('_profiles') }}
            where delivery_id in (select delivery_id from new_loads where is_attempt)
        )
    from {{ outcomes }}
    where _delivery_id in (select delivery_id from new_loads where is_attempt and repeats is not null)
        and _key not in (select _key from new_records where _key is not null);

    delete from {{ tieout.ops('_findings') }}
    where feed = '{{ feed.name }}'
        and stage = 'records'
        and delivery_id in (select delivery_id from ({{ tieout.new_loads(feed, 'records:next') }}));

    {% if not feed.retires %}
        insert into {{ tieout.ops('_findings') }}
        {{ new }}
        select
            '{{ feed.name }}', 'records', 'ABSENT_BUT_KEPT', false, loads.delivery_id, count(distinct markers._key),
            sum({{ tieout.first_total(feed, 'earlier.') }}),
            'lacks keys of the snapshot before it, such as ' || min({{ tieout.key_in_words(feed, 'earlier.') }})
                || '. They keep their rows; `on_absent: retire` would close them.',
            null
        from new_loads as loads
        cross join unnest(loads.expected) as expected (delivery_id)
        inner join new_records as markers on loads.load_id = markers._load_id
        inner join {{ outcomes }} as earlier on markers._key = earlier._key and expected.delivery_id = earlier._delivery_id
        where markers._outcome = 'absent' and earlier._outcome not in ('duplicate', 'superseded')
        group by loads.delivery_id;
    {% endif %}

    {% if feed.updated_at %}
        insert into {{ tieout.ops('_findings') }}
        {{ new }},

        newest as (
            select _delivery_id, _key, max(_updated_at) as _updated_at
            from {{ outcomes }}
            where _is_ranked and not _is_future
            group by _delivery_id, _key
        )

        select
            '{{ feed.name }}', 'records', 'TIMESTAMP_WENT_BACKWARDS', false, loads.delivery_id, count(*), null,
            'gives keys an earlier {{ feed.updated_at[0].name }} than the snapshot before it did. The later time still decides.',
            null
        from new_loads as loads
        inner join newest on loads.delivery_id = newest._delivery_id
        inner join newest as earlier on loads.repeats = earlier._delivery_id and newest._key = earlier._key
        where newest._updated_at < earlier._updated_at
        group by loads.delivery_id;
    {% endif %}
{% endmacro %}


{#- The amount that stands for "the money involved" in an open item. -#}
{% macro first_total(feed, prefix='') -%}
    {{ prefix ~ feed.totals[0].sql if feed.totals else 'cast(null as integer)' }}
{%- endmacro %}


{% macro key_in_words(feed, prefix='') -%}
    concat_ws(', '{% for column in feed.key %}, {{ tieout.as_text(prefix ~ column.sql, column.type) }}{% endfor %})
{%- endmacro %}
