-- A delivery's first superseded records, each with the one that beat it.
-- They are chosen by their place alone, since DuckDB takes seconds to plan a limit over hundreds of columns.
with chosen as (
    select
        _load_id,
        _file_name,
        _line
    from {{ records }}
    where _load_id in {{ ids }} and _outcome = 'superseded'
    order by _file_name, _line
    limit {{ most.examples }}
)

select
    losers._file_name,
    losers._line,
    {%- for column in feed.columns %}
    losers.{{ column.name | quoted }} as _was_{{ loop.index }},
    winners.{{ column.name | quoted }} as _became_{{ loop.index }},
    {%- endfor %}
    winners._line as _winning_line
from chosen
inner join {{ records }} as losers
    on
        chosen._load_id = losers._load_id and chosen._file_name = losers._file_name
        and chosen._line = losers._line
inner join {{ records }} as winners on losers._key = winners._key
where
    losers._load_id in {{ ids }} and winners._load_id in {{ ids }} and winners._is_ranked
    and winners._outcome not in ('superseded', 'duplicate')
    and (
        winners._updated_at is not distinct from losers._updated_at
        {%- if feed.publish == 'fact' %}
        or not (winners._is_future or losers._is_future)
        {%- endif %}
    )
order by losers._file_name, losers._line
