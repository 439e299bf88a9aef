copy (
    select
        _key::varchar as _key,
        {%- if feed.publish == 'history' %}
        concat(struct_extract(_shown, 1), ' from ', _version, ' until ' || struct_extract(_shown, 2)) as cells
        {%- else %}
        _shown::varchar as cells
        {%- endif %}
    from ({{ table_rows }})
) to {{ path | literal }}
