{{ tieout.records('work_orders') }}
