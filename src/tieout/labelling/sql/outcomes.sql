-- The records in play, each with exactly one outcome. Nothing else is filtered out.
select * exclude (_as_read, _weighty_as_read, _part) from {{ typed }}
