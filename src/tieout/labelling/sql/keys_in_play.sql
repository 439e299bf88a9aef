-- Most of a snapshot repeats the one before. A key is quiet when every delivery has one record of it, with
-- the text that was loaded from the anchor, an earlier snapshot. Such a record has that same outcome, so
-- it is counted but not typed. All other keys are in play.
with texts as not materialized (
    select
        {%- for column in apart if column not in key %}
        {{ column.sql }},
        {%- endfor %}
        {%- if is_packed %}
        _packed,
        {%- endif %}
        {%- if anchor.has_past %}
        coalesce({{ landed_stamps | join(', ') }}) as _updated_at,
        {%- endif %}
        _delivery_id,
        _is_anchor,
        {{ quiet_key }} as _key
    from {{ unpacked(landed, keeps_packed=true) if anchor.has_past else landed }} as landed
),

anchored as not materialized (
    select * from texts
    where _is_anchor
    {%- if anchor.has_past %}
    -- A snapshot that repeats a key's newest version alone has changed nothing.
    qualify row_number() over (partition by _key order by _updated_at desc) = 1
    {%- endif %}
),

expected as not materialized (
    {%- if is_one %}
    select * from anchored
    {%- else %}
    select anchored.* replace (compared.delivery_id as _delivery_id)
    from anchored
    cross join unnest({{ others }}::varchar[]) as compared (delivery_id)
    {%- endif %}
),

present as not materialized (
    select * from texts
    where not _is_anchor
),

in_play as (
    select coalesce(present._key, expected._key) as _key
    from present
    full join expected
        on
            present._key = expected._key
            {%- if not is_one %}
            and present._delivery_id = expected._delivery_id
            {%- endif %}
            {%- if is_packed %}
            and present._packed = expected._packed
            {%- endif %}
            {%- for column in apart if column not in key %}
            and present.{{ column.sql }} is not distinct from expected.{{ column.sql }}
            {%- endfor %}
    where present._key is null or expected._key is null
    {%- if anchor.keys is none %}
    union all
    select _key from present
    group by {{ '' if is_one else '_delivery_id, ' }}_key
    having count(*) > 1
    {%- endif %}
    union all
    select _key from {{ anchor.unloaded_keys }}
)

select distinct _key from in_play
where _key is not null
