{#- What a person should know about this publish of a fact, though nothing is blocked. -#}
{% macro fact_findings(feed) %}
    {% set findings = tieout.ops('_findings') %}
    insert into {{ findings }}
    with gone as (
        select * from tieout_before anti join tieout_after using (_id)
    ),

    rejects as (
        select _key, arg_max(_delivery_id, _load_id) as _delivery_id
        from {{ tieout.part('records', feed.name) }}
        where _outcome = 'rejected' and _is_ranked and _load_id in (
            select load_id from ({{ tieout.loads(feed, 'published') }}) where is_in_force and not was_in_force
        )
        group by _key
    )

    select
        '{{ feed.name }}', 'published', 'WITHDRAWN_FACT', false, rejects._delivery_id, count(*),
        sum({{ tieout.first_total(feed, 'gone.') }}),
        'has a rejected record as the newest of keys that had a row, such as ' || min(gone._id) || '. Those rows are withdrawn.',
        'select * from rejected_{{ feed.name }} where not is_resolved'
    from gone
    inner join rejects on gone._id = rejects._key
    group by rejects._delivery_id;

    {% if feed.updated_at %}
        insert into {{ findings }}
        select
            '{{ feed.name }}', 'published', 'RESTATED_WITHOUT_TIMESTAMP', false, new._delivery_id, count(*),
            sum({{ tieout.first_total(feed, 'new.') }}) - sum({{ tieout.first_total(feed, 'old.') }}),
            'changed rows without moving {{ feed.updated_at[0].name }}, such as ' || min(new._id) || '.', null
        from tieout_after as new
        inner join tieout_before as old on new._id = old._id and new._stamp = old._stamp
        where new._statement <> old._statement
        group by new._delivery_id;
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
