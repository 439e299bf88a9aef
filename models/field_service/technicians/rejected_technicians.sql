{{ tieout.rejected('technicians') }}
