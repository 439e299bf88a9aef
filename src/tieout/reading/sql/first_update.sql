-- The first record that must carry the whole row.
with typed as (
    select
        {%- for name, value in values.items() %}
        {{ value }} as {{ name }},
        {%- endfor %}
        _line
    from {{ records_file }} as landed
    where
        _malformed is null
        {%- if not is_of_all %}
        and _line in (select _line from lines_in_doubt)
        {%- endif %}
)

select min(_line) as first_line from typed
where not coalesce({{ is_spared }}, false)
