{{ tieout.staged('work_orders') }}
