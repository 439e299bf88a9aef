{#- What a person should know about a publish, though nothing is blocked. ops.open_items shows these rows, one for each currency. -#}
{% macro finding(feed, kind, stage='published', currency='null') -%}
    insert into {{ tieout.ops('_findings') }} (feed, stage, kind, is_blocking, currency, delivery_id, records, amount, detail, next_command)
    select '{{ feed.name }}', '{{ stage }}', '{{ kind }}', false, {{ currency }},
{%- endmacro %}

{#- Those that describe the feed as it stands are made anew each time. -#}
{% macro standing_findings(feed) %}
    {% set currency = tieout.currency(feed) %}
    delete from {{ tieout.ops('_findings') }} where feed = '{{ feed.name }}' and (stage = 'rejects' or stage = 'published' and delivery_id is null);
    {% if feed.updated_at %}
    {{ tieout.finding(feed, 'HELD_RECORDS', currency=currency) }} null, count(*), sum({{ tieout.first_total(feed) }}),
        'Records are dated after the newest delivery, the first at ' || {{ tieout.as_text('min(min(_updated_at)) over ()', 'timestamp') }} || ' UTC. They wait for that time.',
        'tieout rows {{ feed.name }} --held'
    from {{ tieout.waiting(feed, feed.batch, feed.records) }} group by {{ currency }};
    {% endif %}
    {% for history in feed.lookups %}
    {{ tieout.finding(feed, 'UNMATCHED_LOOKUP', currency=currency) }} null, count(*), sum({{ tieout.first_total(feed) }}),
        'Facts point at the Unknown member of dim_{{ history }}. They are resolved again when its history arrives.', 'tieout rows {{ feed.name }} --unmatched'
    from {{ this }} where {{ history }}_match <> 'matched' group by {{ currency }};
    {% endfor %}
    {% if tieout.value_of('select count(*) from ' ~ tieout.ops('_counts') ~ " where feed = '" ~ feed.name ~ "' and outcome = 'rejected' and records > 0") %}
    delete from {{ tieout.ops('_resolved') }} where feed = '{{ feed.name }}';
    insert into {{ tieout.ops('_resolved') }} with {{ tieout.rejects(feed, feed.batch, feed.records) }} select '{{ feed.name }}', _load_id, _file_name, _line from rejects where _is_resolved;
    {{ tieout.finding(feed, 'REJECTED_RECORDS', 'rejects', currency) }} _delivery_id, count(*), sum({{ tieout.first_total(feed) }}),
        'has rejected records that no clean one has made good.', 'tieout rows {{ feed.name }} --rejected'
    from {{ feed.records }} as sent where _outcome = 'rejected' and _load_id in (select load_id from ({{ tieout.loads(feed, feed.batch) }}) as loads where is_in_force) and not exists (
        select 1 from {{ tieout.ops('_resolved') }} as known where known.feed = '{{ feed.name }}' and known.load_id = sent._load_id and known.file_name = sent._file_name and known.line = sent._line
    ) group by _delivery_id, {{ currency }};
    {% endif %}
{% endmacro %}

{% macro fact_findings(feed, batch, replaced) %}
    {% set key, withdrawn = tieout.as_text('_key', feed.key_type), tieout.ops('_withdrawn') %}
    {% set rivals %}
        with {{ tieout.candidates(feed) }}
        select * from candidates where _key in ({{ tieout.few('select _key from ' ~ feed.contested) }})
        union all
        select * from candidates where _outcome = 'rejected' and {{ tieout.lacks('select _key from ' ~ feed.contested) }}
    {% endset %}
    {% set rivals = tieout.make_scratch(feed, 'rivals', rivals) %}
    {#- Keys that a rejected record decides. Their row may be from before this build, from earlier in it, or withdrawn already. -#}
    {% set refused %}
        with candidates as (select * from {{ rivals }}), {{ tieout.deciding(feed, feed.contested) }},
        refused as (select _key, {{ key }} as _text, _delivery_id from deciding where _outcome = 'rejected'),
        last_clean as (
            select _key, {{ tieout.last_by(tieout.first_total(feed), '(' ~ tieout.rank(feed) ~ ')') }} as amount,
                nullif({{ tieout.last_by('coalesce(' ~ tieout.currency(feed) ~ ", '')", '(' ~ tieout.rank(feed) ~ ')', tieout.first_total(feed) ~ ' is not null') }}, '') as currency
            from candidates where {{ tieout.is_clean() }} and _key in (select _key from refused) group by _key
        )
        select _text, refused._delivery_id, coalesce(last_clean.amount, {{ tieout.first_total(feed, 'old.') }}, withdrawn.amount) as amount,
            case when last_clean.amount is not null then last_clean.currency{% if feed.currency %} when {{ tieout.first_total(feed, 'old.') }} is not null then old._currency{% endif %} else withdrawn.currency end as currency
        from refused
        left join last_clean on refused._key = last_clean._key
        left join {{ replaced }} as old on refused._key = old._id
        left join {{ withdrawn }} as withdrawn on withdrawn.feed = '{{ feed.name }}' and refused._text = withdrawn.key
        where last_clean._key is not null or old._id is not null or withdrawn.key is not null
    {% endset %}
    {% set refused = tieout.make_scratch(feed, 'withdrawn', refused) %}
    delete from {{ withdrawn }} where feed = '{{ feed.name }}'{% if batch.from_step > 0 %} and key in (
        with loads as ({{ tieout.loads(feed, 'staged') }})
        select {{ key }} from {{ tieout.arriving(feed) }} union all select {{ key }} from {{ feed.contested }}
    ){% endif %};
    insert into {{ withdrawn }} select '{{ feed.name }}', * from {{ refused }};
    delete from {{ tieout.ops('_findings') }} where feed = '{{ feed.name }}' and kind = 'WITHDRAWN_FACT';
    {{ tieout.finding(feed, 'WITHDRAWN_FACT', currency='currency') }} delivery_id, count(*), sum(amount),
        'has a rejected record as the newest of keys that had a row, such as ' || min(min(key)) over (partition by delivery_id) || '. Those rows are withdrawn.', 'tieout rows {{ feed.name }} --rejected'
    from {{ withdrawn }} where feed = '{{ feed.name }}' group by delivery_id, currency;
    {% if feed.updated_at %}
    {{ tieout.finding(feed, 'RESTATED_WITHOUT_TIMESTAMP', currency='case when _sign = 1 then _currency else _old_currency end') }} _delivery_id,
        count(*) filter (where _sign = 1), sum(case when _sign = 1 then _new else -_old end) filter (where _new is not null and _old is not null),
        'changed rows without moving {{ feed.updated_at[0].name }}, such as ' || {{ tieout.as_text('min(min(_key)) over (partition by _delivery_id)', feed.key_type) }} || '.', null
    from (
        select _key, _delivery_id, _load_id, {{ tieout.first_total(feed) }} as _new, lag({{ tieout.first_total(feed) }}) over sent as _old,
            {{ tieout.currency(feed) }} as _currency, lag({{ tieout.currency(feed) }}) over sent as _old_currency,
            row_number() over sent > 1 and _said is distinct from lag(_said) over sent as _is_restated
        from (select *, {{ tieout.packed(feed.columns | reject('equalto', feed.sequence) | list) }} as _said from {{ rivals }} where {{ tieout.is_clean() }}) as clean
        window sent as (partition by _key, _updated_at order by _sequence, _source_order)
    ) as statements cross join (values (1), (-1)) as sides (_sign)
    where _is_restated and _load_id in (select load_id from ({{ tieout.loads(feed, 'staged') }}) as loads where not was_in_force)
    group by _delivery_id, case when _sign = 1 then _currency else _old_currency end;
    {% endif %}
{% endmacro %}

{% macro restated_versions(feed, batch, after, replaced) %}
    {{ return('') if not feed.updated_at }}
    {{ tieout.finding(feed, 'RESTATED_WITHOUT_TIMESTAMP') }} _delivery_id, count(*), null, 'changed rows without moving {{ feed.updated_at[0].name }}, such as '
        || min(concat_ws(', '{% for column in feed.key %}, {{ tieout.as_text(column.sql, column.type) }}{% endfor %})) || '. Their versions start with this delivery.', null
    from {{ tieout.part('snap', feed.name) }}
    where _step > {{ batch.from_step }} and _is_restated and dbt_valid_to is null
        and _version_id in (select _id from {{ after }} as new) and {{ tieout.lacks('select _id from ' ~ replaced, '_version_id') }}
    group by _delivery_id
{% endmacro %}

{#- A new delivery that shares its start and a key with another, where only their names say which record is newer. -#}
{% macro name_ties(feed) %}
    {% set loads = '(' ~ tieout.loads(feed, feed.batch) ~ ' and is_in_force) as loads' %}
    {% set starts = 'select start_at from ' ~ loads ~ ' group by start_at having count(*) > 1 and not bool_and(was_in_force)' %}
    {{ return('') if not run_query(starts).rows }}
    {{ tieout.finding(feed, 'TIE_DECIDED_BY_NAME') }} _raised_by, count(distinct _key), null, 'and a file of the same date give different records of keys, such as '
        || {{ tieout.as_text('min(_key)', feed.key_type) }} || ', that rank equally. So the later name decides: '
        || {{ tieout.last_by('_winner', '_source_order') }} || '. If that is the older file, discard it.', null
    from (
        with sent as {{ tieout.dialect().inlined }} (
            select records.*, loads.start_at as _start_at, loads.source_order as _source_order, not loads.was_in_force as _is_new
            from {{ feed.records }} as records inner join {{ loads }} on records._load_id = loads.load_id
            where loads.start_at in ({{ starts }}) and _line is not null and {{ tieout.can_decide(feed) }}
        )
        select _key, {{ tieout.pieces(feed.columns) }} <> lag({{ tieout.pieces(feed.columns) }}) over equals as _differs, _source_order, _file_name || ' wins over ' || lag(_file_name) over equals as _winner,
            case when _is_new then _delivery_id when lag(_is_new) over equals then lag(_delivery_id) over equals end as _raised_by
        from sent where _key in (select _key from sent group by _start_at, _key, _updated_at, _sequence having count(*) > 1)
        window equals as (partition by _start_at, _key, _updated_at, _sequence order by _source_order)
    ) as tied
    where _differs and _raised_by is not null group by _raised_by
{% endmacro %}
