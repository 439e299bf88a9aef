-- The clean records that are no row of the fact, by what decides their key instead.
with overtaken as (
    select
        {%- for total in feed.totals %}
        sent.{{ total | quoted }} as _total_{{ loop.index }},
        {%- endfor %}
        {{ currency_sql }} as _currency,
        case
            when deciding._outcome = 'retired' then 'retired'
            when deciding._is_deleted then 'deleted'
            when deciding._outcome in ('rejected', 'excluded') then 'withdrawn'
            else 'replaced'
        end as _cause
    from {{ records }} as sent
    inner join {{ table }} as deciding on sent._key = deciding._key
    where
        sent._load_id in {{ ids }}
        and (sent._outcome = 'loaded' or (sent._outcome = 'held' and sent._updated_at <= {{ horizon }}))
        and (
            deciding._is_deleted
            or sent._load_id <> deciding._load_id
            or sent._file_name <> deciding._file_name
            or sent._line <> deciding._line
        )
)

select
    _cause,
    _currency,
    {%- for total in feed.totals %}
    sum(_total_{{ loop.index }}) as _total_{{ loop.index }},
    {%- endfor %}
    count(*) as _rows
from overtaken
group by _cause, _currency
