-- The records in play, typed, each with the outcome that it has unless ranking.sql finds it a rival.
with in_play as (
    {%- if anchor %}
    select *
    from (select *, {{ quiet_key }} as _landed_key from {{ landed }} as landed)
    where _landed_key is null or _landed_key in (select _key from {{ keys_in_play }})
    {%- else %}
    select * from {{ landed }}
    {%- endif %}
),

-- Each column in its type, with the text beside it where the two can differ.
parsed as (
    select
        {%- for column in columns %}
        {{ column.value }} as {{ column.sql }},
        {%- endfor %}
        {%- for column in columns if column.text != column.sql %}
        landed.{{ column.sql }} as {{ column.text }},
        {%- endfor %}
        {{ landed_key }} as _declared_key,
        _slot,
        _delivery_id,
        _file_name,
        _part,
        _line,
        _malformed,
        _future_after
    from {{ unpacked('in_play') }} as landed
),

stamped as (
    select
        * exclude (_declared_key, _slot),
        {%- if stamps %}
        case
            {%- for column in stamps %}
            when {{ column.text }} is not null then {{ column.instant }}
            {%- endfor %}
        end as _updated_at,
        {%- else %}
        null::timestamp as _updated_at,
        {%- endif %}
        {{ sequence.sql if sequence else 0 }} as _sequence,
        coalesce(
            {%- for reason, holds in ignore.items() %}
            case when _malformed is null and {{ holds }} then '{{ reason }}' end,
            {%- endfor %}
            null::varchar
        ) as _ignored,
        case
            when _ignored is not null then null
            {%- if key %}
            else _declared_key
            {%- else %}
            -- Without a key, a row is known by its values, and later by which occurrence of them it is.
            when _malformed is null
                then md5(concat(
                    {%- for column in columns %}
                    piece({{ column.content }}),
                    {%- endfor %}
                    _slot
                ))
            {%- endif %}
        end as _key,
        coalesce({{ deleted_when }}, false) as _is_deleted
    from parsed
),

-- What each record's own values say about it. A rule is null where it raises an error.
checked as (
    select
        *,
        coalesce(_ignored is null and _updated_at > _future_after, false) as _is_future,

        -- Why the record cannot be ranked against others of its key.
        case
            when _ignored is not null then _ignored
            when _malformed is not null then 'MALFORMED_ROW'
            {%- for column in key if not column.is_nullable %}
            when {{ column.text }} is null then 'MISSING_KEY'
            {%- endfor %}
            {%- for column in key %}
            when {{ column.is_unfit }} then {{ column.reason }}
            {%- endfor %}
            {%- for column in stamps %}
            when _updated_at is null and {{ column.is_unfit }} then {{ column.reason }}
            {%- endfor %}
            {%- if stamps %}
            when _updated_at is null then {{ stamps[0].reason }}
            {%- endif %}
            {%- if sequence %}
            when _sequence is null then {{ sequence.reason }}
            {%- endif %}
        end as _unranked,

        coalesce(
            {%- for reason, holds in exclude.items() %}
            case when {{ holds }} then '{{ reason }}' end,
            {%- endfor %}
            null::varchar
        ) as _exclusion,

        -- Invalid values in column order, then broken rules in rule order. A delete needs only its key.
        case
            when _malformed is null and not _is_deleted
                then nullif(concat_ws(
                    ',',
                    {%- for column in columns %}
                    if({{ column.is_unfit }}, {{ column.reason }}, null),
                    {%- endfor %}
                    {%- for reason, holds in reject.items() %}
                    case
                        when {{ holds }} then '{{ reason }}'
                        when {{ holds }} is null then 'ERROR_IN_{{ reason }}'
                    end,
                    {%- endfor %}
                    {%- for reason, holds in (exclude.items() | list) + (ignore.items() | list) %}
                    if({{ holds }} is null, 'ERROR_IN_{{ reason }}', null),
                    {%- endfor %}
                    if({{ deleted_when }} is null, 'ERROR_IN_DELETED_WHEN', null)
                ), '')
        end as _faults
    from stamped
),

labelled as (
    select
        *,
        case when _ignored is null then split_part(coalesce(_unranked, _faults), ',', 1) end as _first_fault,
        -- The first line that applies decides.
        case
            when _ignored is not null then 'excluded'
            when _unranked is not null then 'rejected'
            when _exclusion is not null then 'excluded'
            when _faults is not null then 'rejected'
            when _is_future then 'held'
            else 'loaded'
        end as _outcome
    from checked
)

-- A record with a fault keeps its text. Its hint is for now its first fault: see hints.sql.
select
    {%- for column in columns %}
    {%- if column.is_typed %}
    {{ column.sql }},
    {%- else %}
    if({{ column.is_unfit }}, null, {{ column.sql }}) as {{ column.sql }},
    {%- endif %}
    {%- endfor %}
    _delivery_id,
    _file_name,
    _line,
    _key,
    _updated_at,
    _sequence,
    _is_future,
    _is_deleted,
    null::varchar as _tie,
    _unranked is null as _is_ranked,
    case _outcome
        when 'excluded' then coalesce(_ignored, _exclusion)
        when 'rejected'
            then concat_ws(
                ',',
                _unranked,
                nullif(trim(replace(',' || _faults || ',', concat(',', _unranked, ','), ','), ','), '')
            )
    end as _reasons,
    _malformed,
    case
        when _first_fault is not null
            then to_json(list_transform(
                [{{ columns | join(', ', 'text') }}], lambda _cell: split_part(_cell, {{ settled }}, 1)
            ))::varchar
    end as _cells,
    case
        when _first_fault is not null
            then concat(_first_fault, ' ', case _first_fault
                {%- for column in columns %}
                when {{ column.reason }} then {{ column.shape }}
                {%- endfor %}
            end)
    end as _hint,
    _outcome,
    -- For ranking alone: the values of a record in which some may be unreadable, and so null above.
    {%- for name, some in [('_as_read', columns), ('_weighty_as_read', weighty)] %}
    case
        when _faults is not null or _is_deleted
            then concat(
                {%- for column in some %}
                piece({{ column.content }}),
                {%- endfor %}
                ''
            )
    end as {{ name }},
    {%- endfor %}
    _part
from labelled
