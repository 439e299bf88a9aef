-- The fact by period and delivery, in one narrow scan. Span 0 is the calendar, and the others are signed.
-- `_month` is 0 for no date, and -1 for the months before those that are shown.
with moments as (
    select
        {%- if is_by_file %}
        _delivery_id,
        min(_line) as _first_line,
        max(_line) as _last_line,
        {%- else %}
        cast(null as varchar) as _delivery_id,
        0 as _first_line,
        0 as _last_line,
        {%- endif %}
        {{ currency_sql }} as _currency,
        {%- for total in feed.totals %}
        sum({{ total | quoted }}) as _total_{{ loop.index }},
        {%- endfor %}
        min({{ moment }}) as _moment,
        count(*) as _rows
    from {{ table }}
    group by {{ grain | join(', ') }}, {{ currency_sql }}{{ ', _delivery_id' if is_by_file }}
),

days as (
    select
        *,
        {{ local_day }} as _day
    from moments
),

placed as (
    select
        days.*,
        spans._span,
        case
            when spans._span > 0 or days._day is null then 0
            else cast(extract(year from days._day) * 100 + extract(month from days._day) as integer)
        end as _month
    from days
    inner join (
        values
        {%- for span in signed %}
        ({{ loop.index }}, date '{{ span.first }}', date '{{ span.last }}'),
        {%- endfor %}
        (0, date '0001-01-01', date '0001-01-01')
    ) as spans (_span, _first, _last) on spans._span = 0 or days._day between spans._first and spans._last
),

aged as (
    select
        *,
        dense_rank() over (partition by _span order by _month desc) as _age,
        sum(_rows) over (partition by _span, _month, _delivery_id) as _size
    from placed
),

ranked as (
    select
        *,
        dense_rank() over (partition by _span, _month order by _size desc, _delivery_id asc) as _place,
        case
            when greatest(_span, _age) > {{ most.detailed_periods }} then {{ most.few_files }}
            else {{ most.files }}
        end as _most
    from aged
),

kept as (
    select
        *,
        case when _age <= {{ most.months }} or _month = 0 then _month else -1 end as _period,
        case when (_age <= {{ most.months }} or _month = 0) and _place <= _most then _delivery_id end as _file
    from ranked
)

select
    _span,
    _period as _month,
    _file as _delivery_id,
    _currency,
    {%- for total in feed.totals %}
    sum(_total_{{ loop.index }}) as _total_{{ loop.index }},
    {%- endfor %}
    sum(_rows) as _rows,
    min(_first_line) as _first_line,
    max(_last_line) as _last_line
from kept
group by _span, _period, _file, _currency
