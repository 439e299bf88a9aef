{#- The controls, as queries that return no rows when all is well. Gates and generic tests share them. -#}

{#- Groups in which two queries differ in rows or in a total. Null groups match each other. -#}
{% macro control_total(actual, expected, totals=[], group_by=[], count_rows=true) -%}
    {%- set sums = {'rows': '1'} if count_rows else {} -%}
    {%- for total in totals %}{% do sums.update({total | trim('"'): total}) %}{% endfor -%}
    with sides as (
        {%- for side, query in [('actual', actual), ('expected', expected)] %}
        select
            '{{ side }}' as side
            {%- for expression in group_by %}, {{ expression }} as group_{{ loop.index }}{% endfor %}
            {%- for expression in sums.values() %}, sum({{ expression }}) as sum_{{ loop.index }}{% endfor %}
        from ({{ query }}) as {{ side }}_rows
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
{%- endmacro %}

{% macro no_duplicate_keys(relation, key) -%}
    select {{ key | join(', ') }}, count(*) as copies
    from {{ relation }}
    group by {{ key | join(', ') }}
    having count(*) > 1
{%- endmacro %}

{#- A key has at most one current version, and a version is current exactly when it has no end. -#}
{% macro one_current_version(relation, key, is_current='is_current', effective_to='effective_to') -%}
    {%- set is_open = "coalesce(" ~ effective_to ~ " >= " ~ tieout.open_end() ~ ", true)" -%}
    select {{ key | join(', ') }}, count(case when {{ is_current }} then 1 end) as current_versions
    from {{ relation }}
    where coalesce({{ is_current }}, true) or {{ is_open }}
    group by {{ key | join(', ') }}
    having count(*) > 1 or count(case when {{ is_current }} and {{ is_open }} then 1 end) = 0
{%- endmacro %}

{#- Ranges are half-open. One that is empty, or that runs past the start of the next, fails. -#}
{% macro no_overlapping_versions(relation, key, effective_from='effective_from', effective_to='effective_to') -%}
    select *
    from (
        select
            {{ key | join(', ') }},
            {{ effective_from }} as _starts,
            coalesce({{ effective_to }}, {{ tieout.open_end() }}) as _ends,
            lead({{ effective_from }}) over (partition by {{ key | join(', ') }} order by {{ effective_from }}) as _next_starts
        from {{ relation }}
    ) as ranges
    where _starts is null or _ends <= _starts or _ends > _next_starts
{%- endmacro %}

{#- Rows that one query has and the other lacks, copies counted and nulls equal. -#}
{% macro unmatched_rows(actual, expected, columns) -%}
    select {{ columns | join(', ') }}, sum(_weight) as surplus_in_table
    from (
        select {{ columns | join(', ') }}, 1 as _weight from ({{ actual }}) as actual_rows
        union all
        select {{ columns | join(', ') }}, -1 from ({{ expected }}) as expected_rows
    ) as both_sides
    group by {{ columns | join(', ') }}
    having sum(_weight) <> 0
{%- endmacro %}

{#- Stop with the name of a generic test's missing argument, rather than with broken SQL. -#}
{% macro needs(test_name, arguments) %}
    {% for name, value in arguments.items() if execute and not value %}
        {{ exceptions.raise_compiler_error("tieout." ~ test_name ~ " needs `" ~ name ~ "`. Add it under the test's `arguments`.") }}
    {% endfor %}
{% endmacro %}

{% macro outcome_names() %}{{ return(['loaded', 'rejected', 'duplicate', 'superseded', 'held', 'excluded']) }}{% endmacro %}
