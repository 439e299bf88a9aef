{#- Count the staged deliveries: records and money by outcome, and the figures that the guards judge. -#}
{% macro tally(feed, step) %}
    {% set tally = tieout.make_scratch(feed, 'tally', tieout.tally_query(feed)) %}
    {% call statement('tally') %}
        delete from {{ tieout.ops('_counts') }} where feed = '{{ feed.name }}' and step = {{ step }};
        insert into {{ tieout.ops('_counts') }}
        with own as (
            select *
            from {{ tally }}
            where _delivery_id not in (select delivery_id from {{ tieout.ops('_work') }} where is_neighbour)
        )

        select '{{ feed.name }}', {{ step }}, _delivery_id, _outcome, null, sum(records), null
        from own group by _delivery_id, _outcome
        {%- for total in feed.totals %}
        union all
        select '{{ feed.name }}', {{ step }}, _delivery_id, _outcome, '{{ total.name }}', sum(known_{{ loop.index }}), sum(amount_{{ loop.index }})
        from own group by _delivery_id, _outcome
        {%- endfor %};

        delete from {{ tieout.ops('_profiles') }} where feed = '{{ feed.name }}';
        insert into {{ tieout.ops('_profiles') }} {{ tieout.profiles(feed, tally) }};

        {% if feed.is_snapshots %}
            delete from {{ tieout.ops('_lines') }} where feed = '{{ feed.name }}' and step = {{ step }};
            insert into {{ tieout.ops('_lines') }}
            select '{{ feed.name }}', {{ step }}, _delivery_id, _file_name, min(_line), max(_line)
            from {{ tieout.part('landed', feed.name) }}
            where not _is_neighbour
            group by _delivery_id, _file_name, _line - _position;
        {% endif %}
    {% endcall %}
    {% do tieout.drop_scratch(feed, ['tally']) %}
{% endmacro %}


{#- Of a quiet record, only the totals and the business date are parsed. -#}
{% macro tally_query(feed) %}
    with counted as (
        select
            _delivery_id, _outcome, _reasons, _tie, _line, false as _is_quiet, _key is null as _lacks_key,
            {%- for total in feed.totals %} {{ total.sql }} as _total_{{ loop.index }},{% endfor %}
            {{ tieout.business_day(feed) }} as _day
        from {{ tieout.outcomes_copy(feed.name) }}
        {%- if feed.is_snapshots %}
        union all
        select
            _delivery_id, 'loaded', null, null, null, true, false,
            {%- for total in feed.totals %} {{ tieout.read_cell(feed, total) }},{% endfor %}
            {{ tieout.business_day(feed, tieout.read_cell(feed, feed.business_date) if feed.business_date else none) }}
        from ({{ tieout.quiet_records(feed) }}) as landed
        {%- endif %}
    )

    select
        _delivery_id, _outcome, _reasons, _tie, _is_quiet, _lacks_key,
        count(*) as records,
        {%- for total in feed.totals %}
        count(_total_{{ loop.index }}) as known_{{ loop.index }},
        cast(sum(_total_{{ loop.index }}) as decimal(38, 10)) as amount_{{ loop.index }},
        {%- endfor %}
        min(_line) as first_line,
        min(_day) as first_day,
        max(_day) as last_day
    from counted
    group by _delivery_id, _outcome, _reasons, _tie, _is_quiet, _lacks_key
{% endmacro %}


{% macro profiles(feed, tally) %}
    with staged as (
        select _delivery_id, count(distinct _key) as distinct_keys
        from {{ tieout.outcomes_copy(feed.name) }}
        group by _delivery_id
    ),

    reasons as (
        select _delivery_id, split_part(_reasons, ',', 1) as reason, sum(records) as records
        from {{ tally }}
        where _outcome = 'rejected'
        group by 1, 2
    ),

    commonest as (
        select _delivery_id, min_by(reason, (-records, reason)) as reason from reasons group by _delivery_id
    ),

    whole as (
        select
            _delivery_id,
            sum(if(_is_quiet, records, 0)) as quiet_keys,
            sum(if(_lacks_key, records, 0)) as unreadable_keys,
            min(first_day) as first_day,
            max(last_day) as last_day,
            sum(if(_tie is not null, records, 0)) as hash_ties,
            sum(if(_tie = 'money', records, 0)) as money_ties,
            coalesce(min(first_line) filter (where _tie = 'money'), min(first_line) filter (where _tie = 'hash')) as first_tie_line
        from {{ tally }}
        group by _delivery_id
    )

    select
        '{{ feed.name }}', _delivery_id, coalesce(distinct_keys, 0) + quiet_keys, quiet_keys, unreadable_keys,
        first_day, last_day, hash_ties, money_ties, first_tie_line, reason
    from whole
    left join staged using (_delivery_id)
    left join commonest using (_delivery_id)
{% endmacro %}
