{#- In each group, every half-open window starts exactly where the one before it ended. -#}
{% test no_gaps_or_overlaps(model, window_start='window_start', window_end='window_end', group_by=[]) %}
    {%- set group_by = tieout.listed(group_by) %}
    with spans as (
        select
            {%- for expression in group_by %} {{ expression }} as group_{{ loop.index }},{% endfor %}
            {{ window_start }} as starts_at,
            {{ window_end }} as ends_at,
            max({{ window_end }}) over (
                {% if group_by %}partition by {{ group_by | join(', ') }}{% endif %}
                order by {{ window_start }}, {{ window_end }}
                rows between unbounded preceding and 1 preceding
            ) as covered_until
        from {{ model }}
    ),

    judged as (
        select
            spans.*,
            case
                when starts_at is null or ends_at is null then 'missing bound'
                when ends_at <= starts_at then 'empty'
                when starts_at > covered_until then 'gap'
                when starts_at < covered_until then 'overlap'
            end as fault
        from spans
    )

    select * from judged where fault is not null
{% endtest %}
