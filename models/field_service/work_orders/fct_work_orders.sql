-- One row per live work order, upserted by key, with the technician as of the service date.
{% set feed = tieout.fact_config('work_orders', lookups=['technicians']) %}

with staged as (
    select * from {{ tieout.input('stg_work_orders') }}
)

select
    {{ tieout.names(feed.columns, 'staged.') }},
    {{ tieout.version_key('technicians') }} as technicians_key,
    {{ tieout.version_match('technicians') }} as technicians_match,
    staged._delivery_id,
    staged._file_name,
    staged._line,
    staged._key
from staged
{{ tieout.join_as_of(feed, 'technicians', tieout.input('dim_technicians')) }}
