{{ tieout.audit('technicians', after='dim_technicians') }}
