select
    'RETIRED_BY_SLICE' as kind,
    _delivery_id as delivery_id,
    count(*) as records,
    sum({{ (totals.values() | first).sql if totals else 'null' }})::decimal(38, 10) as amount,
    'lacks rows of the slices that it replaces. They are retired.' as detail
from {{ retirements }}
where _outcome = 'retired' and _reasons is not null
group by _delivery_id
