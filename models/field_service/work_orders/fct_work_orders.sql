{{ tieout.fact('work_orders', lookups=['technicians']) }}
