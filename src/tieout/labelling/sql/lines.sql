-- Runs of consecutive lines on which records start.
select
    _delivery_id as delivery_id,
    _file_name as file_name,
    min(_line) as first_line,
    max(_line) as last_line
from {{ landed }}
where not _is_neighbour
group by _delivery_id, _file_name, _line - _position
