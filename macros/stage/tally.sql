{#- Count the staged deliveries: records and money by outcome, and the figures that the guards judge. -#}
{% macro tally(feed) %}
    {% set outcomes = tieout.staged_outcomes(feed.name, this) %}
    {% set step = tieout.step(feed, 'outcomes') %}
    create or replace temp table tieout_tally as
    select
        _delivery_id,
        _outcome,
        count(*) as records,
        [{% for total in feed.totals %}
            {name: '{{ total.name }}', known: count({{ total.sql }}), amount: sum({{ total.sql }})::decimal(38, 10)},
        {% endfor %} {name: null::varchar, known: count(*), amount: null::decimal(38, 10)}] as figures,
        min({{ tieout.business_day(feed) }}) as first_day,
        max({{ tieout.business_day(feed) }}) as last_day,
        false as is_quiet
    from {{ outcomes }}
    group by all;

    {% if feed.is_snapshots %}
        {% set day = tieout.business_day(feed, tieout.read_cell(feed, feed.business_date) if feed.business_date else none) %}
        insert into tieout_tally
        select
            _delivery_id,
            'loaded',
            count(*),
            [{% for total in feed.totals %}{% set amount = tieout.read_cell(feed, total) %}
                {name: '{{ total.name }}', known: count({{ amount }}), amount: sum({{ amount }})::decimal(38, 10)},
            {% endfor %} {name: null::varchar, known: count(*), amount: null::decimal(38, 10)}],
            min({{ day }}),
            max({{ day }}),
            true
        from ({{ tieout.quiet_records(feed) }}) as landed
        group by _delivery_id;

        delete from {{ tieout.ops('_lines') }} where feed = '{{ feed.name }}' and step = {{ step }};
        insert into {{ tieout.ops('_lines') }}
        select '{{ feed.name }}', {{ step }}, _delivery_id, _file_name, min(_line), max(_line)
        from {{ tieout.part('landed', feed.name) }}
        where not _is_neighbour
        group by _delivery_id, _file_name, _line - _position;
    {% endif %}

    delete from {{ tieout.ops('_counts') }} where feed = '{{ feed.name }}' and step = {{ step }};
    insert into {{ tieout.ops('_counts') }}
    select '{{ feed.name }}', {{ step }}, _delivery_id, _outcome, figure.name, sum(figure.known), sum(figure.amount)
    from (select *, unnest(figures) as figure from tieout_tally)
    where _delivery_id not in (select delivery_id from {{ tieout.ops('_work') }} where is_neighbour)
    group by _delivery_id, _outcome, figure.name;

    delete from {{ tieout.ops('_profiles') }} where feed = '{{ feed.name }}';
    insert into {{ tieout.ops('_profiles') }}
    with staged as (
        select
            _delivery_id,
            count(distinct _key) as distinct_keys,
            count(*) - count(_key) as unreadable_keys,
            count(_tie) as hash_ties,
            count(*) filter (_tie = 'money') as money_ties,
            coalesce(min(_line) filter (_tie = 'money'), min(_line) filter (_tie = 'hash')) as first_tie_line,
            mode(split_part(_reasons, ',', 1)) filter (_outcome = 'rejected') as commonest_reject
        from {{ outcomes }}
        group by _delivery_id
    ),

    whole as (
        select
            _delivery_id,
            -- A sentinel time can leave the years 1 to 9999 on its way into the feed's zone.
            {% for name, aggregate in [('first_day', 'min'), ('last_day', 'max')] -%}
            {{ aggregate }}(case when {{ name }} is not null then least(greatest({{ name }}, date '0001-01-01'), date '9999-12-31') end) as {{ name }},
            {% endfor -%}
            sum(records) filter (is_quiet) as quiet_keys
        from tieout_tally
        group by _delivery_id
    )

    select
        '{{ feed.name }}', _delivery_id, coalesce(distinct_keys, 0) + coalesce(quiet_keys, 0), coalesce(quiet_keys, 0),
        coalesce(unreadable_keys, 0), first_day, last_day, coalesce(hash_ties, 0), coalesce(money_ties, 0), first_tie_line, commonest_reject
    from whole left join staged using (_delivery_id);
{% endmacro %}
