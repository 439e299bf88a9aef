-- The first few records of each outcome, from the head of each of some deliveries.
with numbered as (
    select
        _delivery_id,
        _file_name,
        _line,
        _outcome,
        _reasons,
        {%- for name in labels %}
        {{ name | quoted }} as _label_{{ loop.index }},
        {%- endfor %}
        {%- for total in feed.totals %}
        {{ total | quoted }} as _total_{{ loop.index }},
        {%- endfor %}
        {{ currency_sql }} as _currency,
        _updated_at > {{ horizon }} as _waits,
        row_number() over (partition by _load_id, _outcome order by _file_name, _line) as _place
    from {{ records }}
    where _load_id in {{ ids }} and _line <= {{ most.head }} and (_outcome <> 'loaded' or _line <= 100)
)

select * from numbered
where _place <= {{ most.lines }}
order by _delivery_id, _file_name, _line
