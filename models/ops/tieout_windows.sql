{{ config(enabled=tieout.loads_feeds(), materialized='view', schema='ops', alias='windows') }}
select
    windows.feed,
    windows.delivery_id,
    windows.kind,
    windows.window_start,
    windows.window_end,
    windows.read_from,
    deliveries.status,
    deliveries.row_count,
    windows.rows_late,
    windows.rows_undated,
    windows.keys_gone
from {{ tieout.ops('_windows') }} as windows
inner join {{ tieout.input('tieout_deliveries') }} as deliveries
    on windows.delivery_id = deliveries.delivery_id
