{{ tieout.dimension('technicians') }}
