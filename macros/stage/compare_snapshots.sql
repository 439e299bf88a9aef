{#- What new snapshots show against their predecessors: unchanged keys, and two findings. -#}
{% macro compare_snapshots(feed) %}
    {% set outcomes = tieout.staged_outcomes(feed.name, tieout.part('outcomes', feed.name)) %}
    create or replace temp table tieout_new_loads as
    {{ tieout.loads(feed, 'records') }} and is_in_force and not was_in_force;

    create or replace temp table tieout_new_records as
    select _load_id, _key, _outcome
    from {{ this }}
    where _load_id in (select load_id from tieout_new_loads);

    insert into {{ tieout.ops('_repeats') }}
    select
        '{{ feed.name }}',
        {{ tieout.step(feed, 'records') }},
        count(distinct _key) + (
            select coalesce(max(quiet_keys), 0)
            from {{ tieout.ops('_profiles') }}
            where delivery_id in (select delivery_id from tieout_new_loads where is_attempt)
        )
    from {{ outcomes }}
    anti join tieout_new_records using (_key)
    where _delivery_id in (select delivery_id from tieout_new_loads where is_attempt and repeats is not null);

    delete from {{ tieout.ops('_findings') }}
    where stage = 'records' and delivery_id in (select delivery_id from tieout_new_loads);

    {% if not feed.retires %}
        insert into {{ tieout.ops('_findings') }}
        select
            '{{ feed.name }}', 'records', 'ABSENT_BUT_KEPT', false, loads.delivery_id, count(distinct absent._key),
            sum({{ tieout.first_total(feed, 'earlier.') }}),
            'lacks keys of the snapshot before it, such as ' || min(concat_ws(', ', {{ tieout.names(feed.key, 'earlier.') }}))
                || '. They keep their rows; `on_absent: retire` would close them.',
            null
        from tieout_new_records as absent
        inner join tieout_new_loads as loads on absent._load_id = loads.load_id
        inner join {{ outcomes }} as earlier on absent._key = earlier._key and list_contains(loads.expected, earlier._delivery_id)
        where absent._outcome = 'absent' and earlier._outcome not in ('duplicate', 'superseded')
        group by loads.delivery_id;
    {% endif %}

    {% if feed.updated_at %}
        insert into {{ tieout.ops('_findings') }}
        with newest as (
            select _delivery_id, _key, max(_updated_at) as _updated_at
            from {{ outcomes }}
            where _is_ranked and not _is_future
            group by _delivery_id, _key
        )

        select
            '{{ feed.name }}', 'records', 'TIMESTAMP_WENT_BACKWARDS', false, loads.delivery_id, count(*), null,
            'gives keys an earlier {{ feed.updated_at[0].name }} than the snapshot before it did. The later time still decides.',
            null
        from tieout_new_loads as loads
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
