{#- A finding for each closed period whose rows are no longer the signed ones. Each is compared on the columns and groups that it signed. -#}
{% macro check_closes(feed) %}
    {% set closed, columns, cells = tieout.ops('_closed_' ~ feed.name), [], [] %}
    {% set listing %}
        select place, column_name, column_type, is_total, checked_at is null or checked_at < (
            select max(published_at) from {{ tieout.ops('_publishes') }} where feed in ('{{ ([feed.name] + feed.lookups | list) | join("', '") }}')
        ) as is_stale from {{ closed }}
    {% endset %}
    {% set listed = run_query(listing).rows %}
    {{ return('') if not listed | selectattr('is_stale') | list }}
    {% for column in feed.columns if column not in feed.updated_at + [feed.sequence] or column in feed.totals %}
        {% do columns.append(dict(column, now='fact.' ~ column.sql)) %}
    {% endfor %}
    {% for history in feed.lookups %}{% for column in tieout.feed(history).columns if column.tracked %}
        {% set name = history ~ '.' ~ column.name %}
        {% do columns.append({'name': name, 'sql': '"' ~ name ~ '"', 'type': 'varchar', 'now': tieout.as_text('dim_' ~ history ~ '.' ~ column.sql, column.type)}) %}
    {% endfor %}{% endfor %}
    {% for column in columns %}
        {% set signers = listed | selectattr('column_name', 'eq', column.name | lower) | list %}
        {% do cells.append(tieout.signed_cell(column, signers)) if signers %}
    {% endfor %}
    {#- There is an amount if the first total was signed, and its currency with it. -#}
    {% set coded = listed | selectattr('column_name', 'eq', feed.currency.name | lower) | list if feed.currency else listed %}
    {% set summed = listed | selectattr('is_total') | selectattr('column_name', 'eq', feed.totals[0].name | lower) | map(attribute='place') | select('in', coded | map(attribute='place') | list) | list if feed.totals else [] %}
    {% set currency = tieout.signed_cell(dict(feed.currency, now='fact.' ~ feed.currency.sql), coded) if feed.currency and coded else {} %}
    {% call statement('check_closes') %}
        delete from {{ tieout.ops('_findings') }} where feed = '{{ feed.name }}' and stage = 'closes';
        {{ tieout.finding(feed, 'CLOSED_PERIOD_MOVED', 'closes', '_currency') }} null, null, sum(_amount),
            period || ' has moved since revision ' || cast(revision as varchar) || ' was signed. The signed figure stands.', next_command
        from (
            with periods as (select distinct place, period, revision, first_day, last_day, next_command from {{ closed }}),
            sides as (
                {%- for side, sign, key in [('was', -1, 'was._key'), ('fact', 1, tieout.as_text('fact._key', feed.key_type))] %}
                select periods.place, {{ sign }} as _sign, {{ key }} as _key{% for cell in cells %}, {{ cell[side] }} as _cell_{{ loop.index }}{% endfor %},
                    {{ currency.get(side, 'cast(null as varchar)') }} as _currency, cast({% if summed %}case when periods.place in ({{ summed | join(', ') }}) then {{ side }}.{{ feed.totals[0].sql }} end{% else %}null{% endif %} as decimal(38, 10)) as _amount
                {%- if loop.first %}
                from {{ tieout.ops('signed_' ~ feed.name) }} as was inner join periods on was._period = periods.period and was._revision = periods.revision
                union all
                {%- endif %}
                {%- endfor %}
                from {{ this }} as fact inner join periods on {{ tieout.business_day(feed, 'fact.') }} between periods.first_day and periods.last_day
                {%- for history in feed.lookups %}
                left join {{ tieout.part('dim', history) }} as dim_{{ history }} on fact.{{ history }}_key = dim_{{ history }}.{{ history }}_key
                {%- endfor %}
            ),
            unmatched as ( -- A signed row and an equal published one cancel. Changes that cancel in the total do not.
                select place, _currency, sum(_sign * _amount) as _amount from sides
                group by place, _currency, _key{% for cell in cells %}, _cell_{{ loop.index }}{% endfor %} having sum(_sign) <> 0
            )
            select period, revision, next_command, _currency, _amount from unmatched inner join periods on unmatched.place = periods.place
        ) as moved
        group by period, revision, next_command, _currency;
        update {{ closed }} set checked_at = {{ tieout.this_moment() }};
    {% endcall %}
{% endmacro %}

{#- A column on both sides, blank in periods that did not sign it. Under another type it is text, and a number has no zeros at its end. -#}
{% macro signed_cell(column, signers) %}
    {% set cell, is_retyped = {}, signers[0].column_type != column.type %}
    {% for side, sql, type in [('was', 'was.' ~ column.sql, signers[0].column_type), ('fact', column.now, column.type)] %}
        {% set text = tieout.as_text(sql, type) if is_retyped else sql %}
        {% set bare = "case when strpos(%s, '.') > 0 then rtrim(rtrim(%s, '0'), '.') else %s end" % (text, text, text) %}
        {% set is_number = is_retyped and column.type.startswith(('decimal', 'double', 'integer', 'bigint')) %}
        {% do cell.update({side: 'case when periods.place in (' ~ signers | join(', ', 'place') ~ ') then ' ~ (bare if is_number else text) ~ ' end'}) %}
    {% endfor %}
    {{ return(cell) }}
{% endmacro %}
