select
    sent.*,
    split_part(sent._reasons, ',', 1) as _reason,
    {{ currency_sql }} as _currency
from {{ records }} as sent
where
    sent._outcome = 'rejected'
    and sent._load_id in {{ ids }}
    and not exists (
        select 1 from {{ ops }}_resolved as known
        where
            known.feed = {{ feed.name | literal }}
            and known.load_id = sent._load_id
            and known.file_name = sent._file_name
            and known.line = sent._line
    )
