{#-
    A finding for each closed period whose keys, totals or groups are no longer the signed ones.
    src/tieout/closing/relations.py makes the two relations, for a feed that has been closed.
-#}
{% macro close_findings(feed) %}
    {% set closes = tieout.ops('closes_' ~ feed.name) %}
    {#- judged_<feed> notes the table if it has just made it. -#}
    {% if 'ops.closes_' ~ feed.name not in tieout.standing() %}
        {{ return('') }}
    {% endif %}

    {% set signed %}
        select
            {{ 'array_join' if target.type == 'trino' else 'array_to_string' }}(
                flatten(array_agg(map_keys(totals) || closes.groups)), ' '
            ) as names,
            bool_or(_checked_at is null or _checked_at < last_publish.published_at) as is_stale
        from {{ closes }} as closes
        cross join (
            select max(published_at) as published_at from {{ tieout.ops('_publishes') }}
            where feed in ('{{ ([feed.name] + feed.lookups | list) | join("', '") }}')
        ) as last_publish
        where is_latest
    {% endset %}
    {% set signed = run_query(signed)[0] %}
    {% if signed['is_stale'] or tieout.has_work(feed, 'published') %}
        {#- The time goes last, so a build that stops before it leaves the check to the next. -#}
        {% call statement('close_findings') %}
            delete from {{ tieout.ops('_findings') }} where feed = '{{ feed.name }}' and stage = 'closes';
            insert into {{ tieout.ops('_findings') }} {{ tieout.moved_periods(feed, (signed['names'] or '').split()) }};
            update {{ closes }} set _checked_at = {{ tieout.this_moment() }};
        {% endcall %}
    {% endif %}
    {{ return('') }}
{% endmacro %}


{#- `names` are the totals and groups that any close signed. Each period is compared on its own ones. -#}
{% macro moved_periods(feed, names) %}
    {% set totals = feed.totals | selectattr('name', 'in', names) | list %}
    {% set groups = [] %}
    {% for history in feed.lookups %}
        {% for column in tieout.feed(history).columns if column.tracked and history ~ '.' ~ column.name in names %}
            {% do groups.append({'name': history ~ '.' ~ column.name, 'sql': tieout.as_text('dim_' ~ history ~ '.' ~ column.sql, column.type)}) %}
        {% endfor %}
    {% endfor %}
    {% set business_date = 'fact.' ~ feed.business_date.sql if feed.business_date else none %}
    {% set key_type = feed.key[0].type if feed.key | length == 1 and not feed.key[0].nullable else 'varchar' %}
    {% set compared = ['_key'] %}
    {% for total in totals %}
        {% do compared.append("if(contains(map_keys(closes.totals), '" ~ total.name ~ "'), coalesce(both_sides." ~ total.sql ~ ", 0), 0)") %}
    {% endfor %}
    {% for group in groups %}
        {% do compared.append("if(contains(closes.groups, '" ~ group.name ~ "'), both_sides.\"" ~ group.name ~ '", null)') %}
    {% endfor %}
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
            1, {{ tieout.business_day(feed, business_date) }}, {{ tieout.as_text('fact._key', key_type) }}
            {%- for total in totals %}, cast(fact.{{ total.sql }} as decimal(38, 10)){% endfor %}
            {%- for group in groups %}, {{ group.sql }}{% endfor %}
        from {{ tieout.part('fct', feed.name) }} as fact
        {%- for history in feed.lookups %}
        left join {{ tieout.part('dim', history) }} as dim_{{ history }} on fact.{{ history }}_key = dim_{{ history }}.{{ history }}_key
        {%- endfor %}
    ),

    -- A signed row and an equal published one cancel. Changes that cancel in the total do not.
    unmatched as (
        select
            closes.period,
            closes.revision,
            {%- if totals and totals[0] == feed.totals[0] %}
            sum(_sign * both_sides.{{ totals[0].sql }}) filter (where contains(map_keys(closes.totals), '{{ totals[0].name }}')) as amount
            {%- else %}
            cast(null as integer) as amount
            {%- endif %}
        from both_sides
        inner join closes on cast(date_trunc('month', both_sides._day) as date) = closes._month
        group by closes.period, closes.revision, {{ compared | join(', ') }}
        having sum(_sign) <> 0
    )

    select
        '{{ feed.name }}', 'closes', 'CLOSED_PERIOD_MOVED', false, null, null, sum(amount),
        period || ' has moved since revision ' || cast(revision as varchar) || ' was signed. The signed figure stands.',
        'tieout explain {{ feed.name }} ' || period
    from unmatched
    group by period, revision
{% endmacro %}
