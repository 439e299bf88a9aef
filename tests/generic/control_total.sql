{#- Rows and totals equal those of `compare_model`, or of a feed's winning records, in every group. Null groups match each other. -#}
{% test control_total(model, feed=none, compare_model=none, totals=[], group_by=[], count_rows=true) %}
{%- if feed %}
    {%- set feed = tieout.feed(feed) %}
    {{ tieout.if_checked_whole(feed, tieout.feed_control_total(feed, model, tieout.all_winners(feed), tieout.listed(group_by))) }}
{%- else %}
    {%- do tieout.needs('control_total', {'compare_model': compare_model}) %}
    {%- set group_by, sums = tieout.listed(group_by), {'rows': '1'} if count_rows else {} %}
    {%- for total in tieout.listed(totals) %}{% do sums.update({total | trim('"'): total}) %}{% endfor %}
    with sides as (
        {%- for side, relation in [('actual', model), ('expected', compare_model)] %}
        select
            '{{ side }}' as side
            {%- for expression in group_by %}, {{ expression }} as group_{{ loop.index }}{% endfor %}
            {%- for expression in sums.values() %}, sum({{ expression }}) as sum_{{ loop.index }}{% endfor %}
        from {{ relation }} as {{ side }}_rows
        {% if group_by %}group by {{ group_by | join(', ') }}{% endif %}
        {{ 'union all' if loop.first }}
        {%- endfor %}
    ),

    compared as (
        select
            {%- for expression in group_by %} group_{{ loop.index }},{% endfor %}
            {%- for name in sums %}{% set number = loop.index %}{% for side in ['actual', 'expected'] %}
            coalesce(sum(case when side = '{{ side }}' then sum_{{ number }} end), 0) as "{{ side }}_{{ name | replace('"', '') }}"{{ ',' if not (loop.last and number == sums | length) }}
            {%- endfor %}{% endfor %}
        from sides
        {% if group_by %}group by {% for _ in group_by %}group_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}{% endif %}
    )

    select * from compared
    where {% for name in sums %}"actual_{{ name | replace('"', '') }}" <> "expected_{{ name | replace('"', '') }}"{{ ' or ' if not loop.last }}{% endfor %}
{%- endif %}
{% endtest %}
