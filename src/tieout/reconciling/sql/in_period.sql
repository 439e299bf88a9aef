-- The breaks of our rows of a period, and those of which we have no row. Grouping matches null with null.
select
    {{ match | map('quoted') | join(', ') }},
    {%- for name in figures %}
    max({{ name | quoted }}) as {{ name | quoted }},
    {%- endfor %}
    max(status) as status
from (
    select
        {{ (match + figures) | map('quoted') | join(', ') }},
        status,
        status = 'only_there' as _belongs
    from {{ breaks }}
    union all
    select
        {{ match | map('quoted') | join(', ') }},
        {%- for name in figures %}
        null as {{ name | quoted }},
        {%- endfor %}
        null as status,
        true as _belongs
    from {{ fact }}
    where {{ is_in_period }}
) as both_kinds
group by {{ match | map('quoted') | join(', ') }}
having count(status) > 0 and bool_or(_belongs)
