select distinct _hint as fault from {{ outcomes }}
where _hint is not null
