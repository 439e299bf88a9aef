select
    'RETIRED_BY_SLICE' as kind,
    _delivery_id as delivery_id,
    count(*) as records,
    sum({{ (totals.values() | first).sql if totals else 'null' }})::decimal(38, 10) as amount,
    {{ currency.sql if currency else 'null::varchar' }} as currency,
    'lacks rows of the slices that it replaces. They are retired.' as detail
from {{ retirements }}
where _outcome = 'retired' and _reasons is not null
group by all
