-- Telling which rejects are resolved costs a join, so it is done only for deliveries that have some.
select
    sent.*,
    split_part(sent._reasons, ',', 1) as _reason,
    {{ currency_sql }} as _currency
from {{ records }} as sent
where
    sent._outcome = 'rejected'
    {%- if mended %}
    and not exists (
        select 1 from {{ table }} as known
        where
            known.is_resolved and known.delivery_id in {{ mended }}
            and known.delivery_id = sent._delivery_id
            and known.file_name = sent._file_name
            and known.line = sent._line
    )
    {%- endif %}
    and sent._load_id in {{ ids }}
