{{ tieout.rejected('work_orders') }}
