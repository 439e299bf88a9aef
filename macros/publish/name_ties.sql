{#- A finding for each new delivery that shares its start and a key with another, where only their names say which record is newer. -#}
{% macro name_ties(feed) %}
    {% set rivals %}
        select *
        from (
            select
                load_id, delivery_id, start_at, source_order, not was_in_force as is_new,
                count(*) over (partition by start_at) as deliveries,
                bool_and(was_in_force) over (partition by start_at) as is_settled
            from ({{ tieout.loads(feed, 'published:next') }} and is_in_force)
        )
        where deliveries > 1 and not is_settled
    {% endset %}
    {% if tieout.value_of('select count(*) from (' ~ rivals ~ ')') %}
        insert into {{ tieout.ops('_findings') }}
        with rivals as ({{ rivals }}),

        sent as {{ tieout.materialized(false) }} (
            select records.*, rivals.start_at as _start_at, rivals.source_order as _source_order, rivals.is_new as _is_new
            from {{ tieout.part('records', feed.name) }} as records
            inner join rivals on records._load_id = rivals.load_id
            where _line is not null and {{ tieout.can_decide(feed) }}
        ),

        tied as (
            select
                _key,
                _statement <> lag(_statement) over equals as _differs,
                case when _is_new then _delivery_id when lag(_is_new) over equals then lag(_delivery_id) over equals end as _raised_by
            from (
                select *, {{ tieout.pieces(feed.columns) }} as _statement
                from sent
                where _key in (select _key from sent group by _start_at, _key, _updated_at, _sequence having count(*) > 1)
            )
            window equals as (partition by _start_at, _key, _updated_at, _sequence order by _source_order)
        )

        select
            '{{ feed.name }}', 'published', 'TIE_DECIDED_BY_NAME', false, _raised_by, count(distinct _key), null,
            'and a file with the same start give different records of keys, such as ' || {{ tieout.key_text(feed, 'min(_key)') }}
                || ', that rank equally. The file with the later name wins.',
            null
        from tied
        where _differs and _raised_by is not null
        group by _raised_by
    {% endif %}
{% endmacro %}
