-- The columns of outcomes.sql, which take far longer to plan, for when there are no files.
select
    {%- for column in columns %}
    null::{{ column.type }} as {{ column.sql }},
    {%- endfor %}
    null::varchar as _delivery_id,
    null::varchar as _file_name,
    null::bigint as _line,
    null::{{ key[0].type if key | length == 1 and not key[0].is_nullable else 'varchar' }} as _key,
    null::timestamp as _updated_at,
    null::{{ sequence.type if sequence else 'integer' }} as _sequence,
    null::boolean as _is_future,
    null::boolean as _is_deleted,
    null::varchar as _tie,
    null::boolean as _is_ranked,
    null::varchar as _reasons,
    null::varchar as _malformed,
    null::varchar as _cells,
    null::varchar as _hint,
    null::varchar as _outcome
where false
