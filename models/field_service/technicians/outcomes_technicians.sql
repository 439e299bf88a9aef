{{ tieout.outcomes('technicians') }}
