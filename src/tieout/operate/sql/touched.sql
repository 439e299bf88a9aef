-- The keys of which a record begins to count, or ceases to.
with marked as (
    select
        records._key,
        records._outcome = 'loaded' and not records._is_deleted and later.is_attempt as _is_sent,
        {%- for side, loads in [('earlier', before), ('later', after)] %}
        {{ side }}.load_id is not null and (
            not records._is_future
            {%- if not feed.is_snapshots %}
            or records._updated_at <= (select max(ends.end_at) from {{ loads }} as ends)
            {%- endif %}
        ) as _counts_{{ side }},
        {%- endfor %}
        records._outcome
    from {{ records }} as records
    left join {{ before }} as earlier on records._load_id = earlier.load_id
    left join {{ after }} as later on records._load_id = later.load_id
    where records._is_ranked
)

select
    _key,
    bool_or(_is_sent) as _is_sent
from marked
where _counts_earlier <> _counts_later and _outcome not in ('duplicate', 'superseded', 'absent')
group by _key
