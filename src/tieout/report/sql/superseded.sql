-- A delivery's first superseded records, each with the one that beat it.
with losers as (
    select * from {{ records }}
    where _load_id in {{ ids }} and _outcome = 'superseded'
    order by _file_name, _line
    limit {{ most.examples }}
)

select
    losers._delivery_id,
    losers._file_name,
    losers._line,
    {%- for column in feed.columns %}
    losers.{{ column.name | quoted }} as _was_{{ loop.index }},
    winners.{{ column.name | quoted }} as _became_{{ loop.index }},
    {%- endfor %}
    winners._line as _winning_line
from {{ records }} as winners
inner join losers on winners._key = losers._key
where
    winners._load_id in {{ ids }} and winners._is_ranked
    and winners._outcome not in ('superseded', 'duplicate')
    and (
        winners._updated_at is not distinct from losers._updated_at
        {%- if feed.publish == 'fact' %}
        or not (winners._is_future or losers._is_future)
        {%- endif %}
    )
order by losers._file_name, losers._line
