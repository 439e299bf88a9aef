{#- What a person should know about this publish of a fact, though nothing is blocked. -#}
{% macro fact_findings(feed, intent) %}
    {% set rivals %}
        with {{ tieout.candidate_steps(feed, tieout.part('records', feed.name)) }}

        select * from candidates where _key in ({{ tieout.small_side('select _key from ' ~ tieout.contested(feed)) }})
        union all
        select * from candidates where _outcome = 'rejected' and _key not in (select _key from {{ tieout.contested(feed) }})
    {% endset %}
    {% set rivals = tieout.make_scratch(feed, 'rivals', rivals) %}
    {% set withdrawn = tieout.make_scratch(feed, 'withdrawn', tieout.withdrawn_keys(feed, rivals)) %}
    {% call statement('fact_findings') %}
        {{ tieout.note_withdrawn(feed, intent, withdrawn) }}
        {{ tieout.note_restated(feed, rivals) if feed.updated_at }}
        {% for history in feed.lookups %}
            insert into {{ tieout.ops('_findings') }}
            select
                '{{ feed.name }}', 'published', 'UNMATCHED_LOOKUP', false, null, count(*), sum({{ tieout.first_total(feed) }}),
                'Facts point at the Unknown member of dim_{{ history }}. They are resolved again when its history arrives.',
                'tieout rows {{ feed.name }} --unmatched'
            from {{ this }}
            where {{ history }}_match <> 'matched'
            having count(*) > 0;
        {% endfor %}
    {% endcall %}
    {% do tieout.drop_scratch(feed, ['rivals', 'withdrawn']) %}
{% endmacro %}


{#- Keys that a rejected record decides. Their row may be from before this build, from earlier in it, or withdrawn already. -#}
{% macro withdrawn_keys(feed, rivals) %}
    with candidates as (
        select * from {{ rivals }}
    ),

    refused as (
        select _key, _delivery_id from ({{ tieout.deciding(feed, tieout.contested(feed)) }}) where _outcome = 'rejected'
    ),

    last_clean as (
        select _key, max_by({{ tieout.first_total(feed) }}, ({{ tieout.rank_columns(feed) }})) as amount
        from candidates
        where {{ tieout.is_clean() }} and _key in (select _key from refused)
        group by _key
    )

    select
        {{ tieout.key_text(feed, 'refused._key') }} as key,
        refused._delivery_id,
        coalesce(last_clean.amount, {{ tieout.first_total(feed, 'old.') }}, withdrawn.amount) as amount
    from refused
    left join last_clean on refused._key = last_clean._key
    left join {{ tieout.scratch(feed, 'replaced') }} as old on refused._key = old._id
    left join {{ tieout.ops('_withdrawn') }} as withdrawn
        on withdrawn.feed = '{{ feed.name }}' and {{ tieout.key_text(feed, 'refused._key') }} = withdrawn.key
    where last_clean._key is not null or old._id is not null or withdrawn.key is not null
{% endmacro %}


{% macro note_withdrawn(feed, intent, withdrawn) %}
    delete from {{ tieout.ops('_withdrawn') }}
    where feed = '{{ feed.name }}'{% if intent.from_step > 0 %} and key in (
        with loads as ({{ tieout.loads(feed, 'published:next') }})
        select {{ tieout.key_text(feed) }} from ({{ tieout.arriving_records(feed, tieout.part('records', feed.name)) }})
        union all
        select {{ tieout.key_text(feed) }} from {{ tieout.contested(feed) }}
    ){% endif %};
    insert into {{ tieout.ops('_withdrawn') }} select '{{ feed.name }}', * from {{ withdrawn }};

    delete from {{ tieout.ops('_findings') }} where feed = '{{ feed.name }}' and kind = 'WITHDRAWN_FACT';
    insert into {{ tieout.ops('_findings') }}
    select
        feed, 'published', 'WITHDRAWN_FACT', false, delivery_id, count(*), sum(amount),
        'has a rejected record as the newest of keys that had a row, such as ' || min(key) || '. Those rows are withdrawn.',
        'tieout rows {{ feed.name }} --rejected'
    from {{ tieout.ops('_withdrawn') }}
    where feed = '{{ feed.name }}'
    group by feed, delivery_id;
{% endmacro %}


{% macro note_restated(feed, rivals) %}
    {% set values = tieout.packed(feed.columns | reject('equalto', feed.sequence) | list) %}
    insert into {{ tieout.ops('_findings') }}
    with statements as (
        select
            _key, _delivery_id, _load_id,
            row_number() over sent > 1 and _statement is distinct from lag(_statement) over sent as _is_restated,
            {{ tieout.first_total(feed) }} - lag({{ tieout.first_total(feed) }}) over sent as _change
        from (select *, {{ values }} as _statement from {{ rivals }} where {{ tieout.is_clean() }})
        window sent as (partition by _key, _updated_at order by _sequence, _source_order)
    )

    select
        '{{ feed.name }}', 'published', 'RESTATED_WITHOUT_TIMESTAMP', false, _delivery_id, count(*), sum(_change),
        'changed rows without moving {{ feed.updated_at[0].name }}, such as ' || {{ tieout.key_text(feed, 'min(_key)') }} || '.', null
    from statements
    where _is_restated and _load_id in (select load_id from ({{ tieout.new_loads(feed, 'published:next') }}))
    group by _delivery_id;
{% endmacro %}
