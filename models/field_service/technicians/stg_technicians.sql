{{ tieout.staged('technicians') }}
