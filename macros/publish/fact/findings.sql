{#- What a person should know about this publish of a fact, though nothing is blocked. -#}
{% macro fact_findings(feed) %}
    {% set findings = tieout.ops('_findings') %}
    {% set records = tieout.part('records', feed.name) %}
    -- The records of keys that have a rejected one, or that may have records in several deliveries.
    create or replace temp table tieout_contested as
    with loads as ({{ tieout.loads(feed, 'published') }}),

    replayed_keys as materialized ({{ tieout.replayed_keys(feed, records, 'loads') }}),

    evidence as not materialized ({{ tieout.evidence(records, 'loads', 'replayed_keys') }}),

    candidates as not materialized ({{ tieout.candidates(feed, 'evidence', 'loads') }}),

    contested as materialized (
        select _key from replayed_keys
        {% if run_query('select count(*) > 1 from (' ~ tieout.loads(feed, 'published') ~ ' and is_in_force and not was_in_force)')[0][0] %}
        union all
        select _key from candidates group by _key having count(*) > 1
        {% endif %}
    )

    select * from candidates where _key in ({{ tieout.small_side('select _key from contested') }})
    union all
    select * from candidates anti join contested using (_key) where _outcome = 'rejected';

    create or replace temp table tieout_withdrawn as
    with refused as (
        select
            _key,
            arg_max(_outcome, ({{ tieout.rank_columns() }})) as _top_outcome,
            arg_max(_delivery_id, ({{ tieout.rank_columns() }})) as _delivery_id,
            arg_max({amount: {{ tieout.first_total(feed) }}}, ({{ tieout.rank_columns() }}))
                filter (_outcome in ('loaded', 'held') and not _is_deleted) as _last_clean
        from tieout_contested
        group by _key
        having bool_or(_outcome = 'rejected')
    )

    -- The row may be from before this build, from earlier in it, or withdrawn already.
    select
        cast(refused._key as varchar) as key,
        refused._delivery_id,
        coalesce(_last_clean.amount, {{ tieout.first_total(feed, 'old.') }}, withdrawn.amount) as amount
    from refused
    left join tieout_before as old on refused._key = old._id
    left join {{ tieout.ops('_withdrawn') }} as withdrawn
        on withdrawn.feed = '{{ feed.name }}' and cast(refused._key as varchar) = withdrawn.key
    where refused._top_outcome = 'rejected' and (_last_clean is not null or old._id is not null or withdrawn.key is not null);

    delete from {{ tieout.ops('_withdrawn') }}
    where feed = '{{ feed.name }}' and ({{ tieout.step(feed, 'published', 'from_step') }} = 0 or key in (
        with loads as ({{ tieout.loads(feed, 'published') }})
        select cast(_key as varchar) from ({{ tieout.arriving_keys(feed, records, 'loads') }})
        union all
        select cast(_key as varchar) from ({{ tieout.replayed_keys(feed, records, 'loads') }})
    ));
    insert into {{ tieout.ops('_withdrawn') }} select '{{ feed.name }}', * from tieout_withdrawn;

    delete from {{ findings }} where feed = '{{ feed.name }}' and kind = 'WITHDRAWN_FACT';
    insert into {{ findings }}
    select
        feed, 'published', 'WITHDRAWN_FACT', false, delivery_id, count(*), sum(amount),
        'has a rejected record as the newest of keys that had a row, such as ' || min(key) || '. Those rows are withdrawn.',
        'select * from rejected_{{ feed.name }} where not is_resolved'
    from {{ tieout.ops('_withdrawn') }}
    where feed = '{{ feed.name }}'
    group by feed, delivery_id;

    {% if feed.updated_at %}
        insert into {{ findings }}
        with statements as (
            select
                _key, _delivery_id, _load_id,
                {{ tieout.hashed(feed.columns | reject('equalto', feed.sequence)) }} as _statement,
                _statement <> lag(_statement) over sent as _is_restated,
                {{ tieout.first_total(feed) }} - lag({{ tieout.first_total(feed) }}) over sent as _change
            from tieout_contested
            where _outcome in ('loaded', 'held') and not _is_deleted
            window sent as (partition by _key, _updated_at order by _sequence, _source_order)
        )

        select
            '{{ feed.name }}', 'published', 'RESTATED_WITHOUT_TIMESTAMP', false, _delivery_id, count(*), sum(_change),
            'changed rows without moving {{ feed.updated_at[0].name }}, such as ' || min(_key) || '.', null
        from statements
        where _is_restated and _load_id in (select load_id from ({{ tieout.loads(feed, 'published') }}) where not was_in_force)
        group by _delivery_id;
    {% endif %}

    {% for history in feed.lookups %}
        insert into {{ findings }}
        select
            '{{ feed.name }}', 'published', 'UNMATCHED_LOOKUP', false, null, count(*), sum({{ tieout.first_total(feed) }}),
            'Facts point at the Unknown member of dim_{{ history }}. They are resolved again when its history arrives.',
            'select * from fct_{{ feed.name }} where {{ history }}_match <> ''matched'''
        from {{ this }}
        where {{ history }}_match <> 'matched'
        having count(*) > 0;
    {% endfor %}
{% endmacro %}
