{#-
    A finding for each closed period whose keys, totals or groups are no longer the signed ones.
    src/tieout/closing/relations.py makes the two relations, for a feed that has been closed.
-#}
{% macro close_findings(feed) %}
    {% set closes = tieout.ops('closes_' ~ feed.name) %}
    {% set is_closed %}
        select count(*) from duckdb_tables()
        where database_name = {{ tieout.literal(target.database) }} and schema_name = 'ops' and table_name = 'closes_{{ feed.name }}'
    {% endset %}
    {% if not run_query(is_closed)[0][0] %}
        {{ return('') }}
    {% endif %}

    {% set signed %}
        select
            array_to_string(flatten(list(map_keys(totals) || groups)), ' ') as names,
            bool_or(_checked_at is null or _checked_at < (
                select max(published_at) from {{ tieout.ops('_publishes') }}
                where feed in ('{{ ([feed.name] + feed.lookups | list) | join("', '") }}')
            )) as is_stale
        from {{ closes }}
        where is_latest
    {% endset %}
    {% set signed = run_query(signed)[0] %}
    {% if signed['is_stale'] or tieout.has_work(feed, 'published') %}
        delete from {{ tieout.ops('_findings') }} where feed = '{{ feed.name }}' and stage = 'closes';
        insert into {{ tieout.ops('_findings') }} {{ tieout.moved_periods(feed, (signed['names'] or '').split()) }};
        update {{ closes }} set _checked_at = {{ tieout.this_moment() }};
    {% endif %}
{% endmacro %}


{#- `names` are the totals and groups that any close signed. Each period is compared on its own ones. -#}
{% macro moved_periods(feed, names) %}
    {% set totals = feed.totals | selectattr('name', 'in', names) | list %}
    {% set groups = [] %}
    {% for history in feed.lookups %}
        {% for column in tieout.feed(history).columns if column.tracked and history ~ '.' ~ column.name in names %}
            {% do groups.append({'name': history ~ '.' ~ column.name, 'sql': 'dim_' ~ history ~ '.' ~ column.sql}) %}
        {% endfor %}
    {% endfor %}
    {% set business_date = 'fact.' ~ feed.business_date.sql if feed.business_date else none %}
    with closes as (
        select *, cast(period || '-01' as date) as _month from {{ tieout.ops('closes_' ~ feed.name) }} where is_latest
    ),

    both_sides as (
        select
            -1 as _sign, _day, _key
            {%- for total in totals %}, try_cast({{ total.sql }} as decimal(38, 10)) as {{ total.sql }}{% endfor %}
            {%- for group in groups %}, "{{ group.name }}"{% endfor %}
        from {{ tieout.ops('signed_' ~ feed.name) }}
        where _is_latest
        union all
        select
            1, {{ tieout.business_day(feed, business_date) }}, cast(fact._key as varchar)
            {%- for total in totals %}, fact.{{ total.sql }}{% endfor %}
            {%- for group in groups %}, cast({{ group.sql }} as varchar){% endfor %}
        from {{ this }} as fact
        {%- for history in feed.lookups %}
        left join {{ tieout.part('dim', history) }} as dim_{{ history }} on fact.{{ history }}_key = dim_{{ history }}.{{ history }}_key
        {%- endfor %}
    ),

    -- The hashes of equal rows cancel. Changes that cancel in the total do not.
    compared as (
        select
            closes.period,
            closes.revision,
            {%- if totals and totals[0] == feed.totals[0] %}
            sum(_sign * both_sides.{{ totals[0].sql }}) filter (map_contains(closes.totals, '{{ totals[0].name }}')) as amount,
            {%- else %}
            null as amount,
            {%- endif %}
            sum(_sign * cast(hash(
                _key
                {%- for total in totals %},
                if(map_contains(closes.totals, '{{ total.name }}'), coalesce(both_sides.{{ total.sql }}, 0), 0)
                {%- endfor %}
                {%- for group in groups %},
                if(list_contains(closes.groups, '{{ group.name }}'), both_sides."{{ group.name }}", null)
                {%- endfor %}
            ) as hugeint)) as difference
        from both_sides
        inner join closes on cast(date_trunc('month', both_sides._day) as date) = closes._month
        group by closes.period, closes.revision
    )

    select
        '{{ feed.name }}', 'closes', 'CLOSED_PERIOD_MOVED', false, null, null, amount,
        period || ' has moved since revision ' || revision || ' was signed. The signed figure stands.',
        'tieout explain {{ feed.name }} ' || period
    from compared
    where difference <> 0
{% endmacro %}
