-- Ranks the records of one key in one delivery. Most keys occur once, and need no ranking.
{%- set is_history = feed.publish == 'history' %}
{%- set same = '_delivery_id, _key, _updated_at' if is_history and stamps else '_delivery_id, _key' %}
with repeated as (
    select {{ same }} from {{ typed }}
    group by {{ same }}
    having count(*) > 1
),

-- In history, and among future records, only those with the same updated_at compete.
rivals as (
    select
        typed.rowid as _row,
        _delivery_id,
        _part,
        _line,
        _key,
        _updated_at,
        _sequence,
        case when {{ 'true' if is_history else '_is_future' }} then _updated_at end as _contest,
        md5(coalesce(_as_read, concat(
            {%- for column in columns %}
            piece({{ column.sql }}),
            {%- endfor %}
            ''
        ))) as _content,
        concat(
            coalesce(_weighty_as_read, concat(
                {%- for column in weighty %}
                piece({{ column.sql }}),
                {%- endfor %}
                ''
            )),
            piece(_is_deleted),
            piece(_outcome = 'excluded')
        ) as _money
    from {{ typed }} as typed
    inner join repeated using ({{ same }})
    where _is_ranked
),

ranked as (
    {%- if not key %}
    select
        _row,
        row_number() over (partition by _delivery_id, _key order by _part, _line) as _occurrence
    from rivals
    {%- elif feed.ties == 'last_line' %}
    select
        _row,
        row_number() over (
            partition by _delivery_id, _key, _content order by _part desc, _line desc
        ) > 1 as _is_copy,
        row_number() over (
            partition by _delivery_id, _key, _contest
            order by _updated_at desc, _sequence desc, _part desc, _line desc
        ) > 1 as _is_outranked,
        null::varchar as _tie
    from rivals
    {%- else %}
    select
        _row,
        lag(_content) over contest = _content as _is_copy,
        row_number() over contest > 1 as _is_outranked,
        -- Whether only the hash chose the winner, and whether that choice matters.
        case
            when row_number() over contest > 1 then null
            when min(_money) over peers <> max(_money) over peers then 'money'
            when min(_content) over peers <> _content then 'hash'
        end as _tie
    from rivals
    window
        contest as (
            partition by _delivery_id, _key, _contest
            order by _updated_at desc, _sequence desc, _content desc, _part asc, _line asc
        ),
        peers as (
            partition by _delivery_id, _key, _contest
            order by _updated_at desc, _sequence desc range between current row and current row
        )
    {%- endif %}
)

update {{ typed }} as typed
set
{%- if key %}
    _outcome = case when _is_copy then 'duplicate' when _is_outranked then 'superseded' else _outcome end,
    _reasons = case when _is_copy or _is_outranked then null else _reasons end,
    _tie = ranked._tie
{%- else %}
    _key = _key || '-' || _occurrence
{%- endif %}
from ranked
where
    typed.rowid = ranked._row
    and {{ '(_is_copy or _is_outranked or ranked._tie is not null)' if key else '_occurrence > 1' }}
