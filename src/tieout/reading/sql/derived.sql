-- One column's `from`, for each record in order. The list tells an error from a null.
with typed as (
    select
        {%- for name, value in values.items() %}
        {{ value }} as {{ name }},
        {%- endfor %}
        _malformed is not null{% for test in unfit %} or coalesce({{ test }}, false){% endfor %} as _is_unfit
    from batch as landed
),

worked_out as (
    select
        _is_unfit,
        try([{{ expression }}]) as _results
    from typed
)

select
    case when not _is_unfit then _results[1] end as result,
    not _is_unfit and _results is null as has_failed
from worked_out
