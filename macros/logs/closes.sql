{#- A finding for each closed period whose keys, totals or groups are no longer the signed ones. Each is compared on those that it signed. -#}
{% macro check_closes(feed) %}
    {% set closes, groups = tieout.ops('closes_' ~ feed.name), {} %}
    {% set signed %}
        select name, _checked_at is null or _checked_at < (
            select max(published_at) from {{ tieout.ops('_publishes') }} where feed in ('{{ ([feed.name] + feed.lookups | list) | join("', '") }}')
        ) as is_stale
        from {{ closes }} as closes cross join unnest(map_keys(totals) || closes.groups || array['']) as signed (name) where is_latest
    {% endset %}
    {% set names, stale = run_query(signed).columns %}
    {{ return('') if true not in stale.values() }}
    {% set totals = feed.totals | selectattr('name', 'in', names.values()) | list %}
    {% for history in feed.lookups %}
        {% for column in tieout.feed(history).columns if column.tracked and history ~ '.' ~ column.name in names.values() %}
            {% do groups.update({history ~ '.' ~ column.name: tieout.as_text('dim_' ~ history ~ '.' ~ column.sql, column.type)}) %}
        {% endfor %}
    {% endfor %}
    {% call statement('check_closes') %}
        delete from {{ tieout.ops('_findings') }} where feed = '{{ feed.name }}' and stage = 'closes';
        {{ tieout.finding(feed, 'CLOSED_PERIOD_MOVED', 'closes') }} null, null, sum(_amount),
            period || ' has moved since revision ' || cast(revision as varchar) || ' was signed. The signed figure stands.', 'tieout explain {{ feed.name }} ' || period
        from ( -- A signed row and an equal published one cancel. Changes that cancel in the total do not.
            select closes.period, closes.revision, {% if totals and totals[0] == feed.totals[0] -%}
                sum(_sign * sides.{{ totals[0].sql }}) filter (where contains(map_keys(closes.totals), '{{ totals[0].name }}'))
            {%- else %}cast(null as integer){% endif %} as _amount
            from (
                select -1 as _sign, _day, _key
                    {%- for total in totals %}, try_cast({{ total.sql }} as decimal(38, 10)) as {{ total.sql }}{% endfor %}{% for name in groups %}, "{{ name }}"{% endfor %}
                from {{ tieout.ops('signed_' ~ feed.name) }} where _is_latest
                union all
                select 1, {{ tieout.business_day(feed, 'fact.') }}, {{ tieout.as_text('fact._key', feed.key_type) }}
                    {%- for total in totals %}, cast(fact.{{ total.sql }} as decimal(38, 10)){% endfor %}{% for text in groups.values() %}, {{ text }}{% endfor %}
                from {{ this }} as fact
                {%- for history in feed.lookups %}
                left join {{ tieout.part('dim', history) }} as dim_{{ history }} on fact.{{ history }}_key = dim_{{ history }}.{{ history }}_key
                {%- endfor %}
            ) as sides
            inner join {{ closes }} as closes on closes.is_latest and cast(date_trunc('month', _day) as date) = cast(closes.period || '-01' as date)
            group by closes.period, closes.revision, _key
                {%- for total in totals %}, if(contains(map_keys(closes.totals), '{{ total.name }}'), coalesce(sides.{{ total.sql }}, 0), 0){% endfor %}
                {%- for name in groups %}, if(contains(closes.groups, '{{ name }}'), sides."{{ name }}", null){% endfor %}
            having sum(_sign) <> 0
        ) as unmatched
        group by period, revision;
        update {{ closes }} set _checked_at = {{ tieout.this_moment() }};
    {% endcall %}
{% endmacro %}
