-- By delivery and outcome: all records, then for each total and currency those that give it, and their sum.
select
    _delivery_id as delivery_id,
    _outcome as outcome,
    null::varchar as total_name,
    sum(records)::bigint as records,
    null::decimal(38, 10) as amount,
    null::varchar as currency,
    null::bigint as unknown_amounts
from {{ tally }}
group by all
{%- for name in totals %}
union all
select
    _delivery_id as delivery_id,
    _outcome as outcome,
    {{ name | literal }} as total_name,
    sum(known_{{ loop.index }})::bigint as records,
    sum(amount_{{ loop.index }}) as amount,
    _currency as currency,
    sum(records - known_{{ loop.index }})::bigint as unknown_amounts
from {{ tally }}
group by all
{%- endfor %}
order by all
