select
    split_part(_reasons, ',', 1) as reason,
    count(*) as records,
    min(_line) as first_line,
    arg_min(coalesce(_malformed, _cells), _line) as first_text,
    arg_min_null(_hint, _line) as hint
from {{ outcomes }}
where _outcome = 'rejected'
group by all
order by records desc, reason asc
