{{ tieout.held('work_orders') }}
