{{ config(enabled=tieout.loads_feeds(), materialized='view', schema='ops', alias='corrections') }}
select
    corrections.feed,
    corrections.delivery_id,
    corrections.file_name,
    corrections.line,
    corrections.column_name,
    corrections.as_sent,
    corrections.as_corrected,
    corrections.corrected_by,
    corrections.corrected_at,
    corrections.reason,
    deliveries.status
from {{ tieout.ops('_corrections') }} as corrections
inner join {{ tieout.input('tieout_deliveries') }} as deliveries
    on corrections.delivery_id = deliveries.delivery_id
