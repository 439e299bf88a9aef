-- What tells a table's rows from any others, in any order, and which of them the cut-off has passed.
select
    count(*) as row_count,
    sum(cast(_tieout_row >> 64 as hugeint)) as upper_halves,
    sum(cast(_tieout_row & 18446744073709551615 as hugeint)) as lower_halves,
    count(*) filter (where _tieout_stamp < {{ cutoff }}) as before_cutoff,
    count(*) filter (where _tieout_stamp = {{ cutoff }}) as at_cutoff
from ({{ marked }})
