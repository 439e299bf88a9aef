{{ tieout.records('technicians') }}
