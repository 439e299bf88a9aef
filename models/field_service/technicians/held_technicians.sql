{{ tieout.held('technicians') }}
