-- Each expression for each record of `texts`: whether it raised an error, and its result as text.
with typed as (
    select
        {% for column in inputs %}
        cast(c{{ loop.index0 }} as {{ column.type }}) as {{ column.name | quoted }},
        {% endfor %}
        place as _place
    from texts
)

select
    {% for expression in expressions %}
    try((
        {{ expression }}
    ) is null) is null as failed_{{ loop.index }},
    try(cast((
        {{ expression }}
    ) as varchar)) as result_{{ loop.index }},
    {% endfor %}
    typeof((
        {{ expressions[0] }}
    )) as first_type
from typed
order by _place
