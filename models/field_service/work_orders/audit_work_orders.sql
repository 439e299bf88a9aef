{{ tieout.audit('work_orders', after='fct_work_orders') }}
