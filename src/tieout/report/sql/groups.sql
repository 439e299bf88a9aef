-- The fact by a column of the versions that it found. Only the groups with the most rows are given.
with grouped as (
    select
        _group_1,
        _currency,
        {%- for total in feed.totals %}
        sum(_total_{{ loop.index }}) as _total_{{ loop.index }},
        {%- endfor %}
        count(*) as _rows,
        sum(count(*)) over (partition by _group_1) as _size
    from (
        select
            {%- for total in feed.totals %}
            facts.{{ total | quoted }} as _total_{{ loop.index }},
            {%- endfor %}
            {{ currency_sql }} as _currency,
            versions.{{ groups[0] | quoted }} as _group_1
        from {{ table }} as facts
        left join {{ dimension }} as versions on facts.{{ history }}_key = versions.{{ history }}_key
    ) as joined
    group by _group_1, _currency
),

ranked as (
    select
        *,
        dense_rank() over (order by _size desc, _group_1 asc) as _place
    from grouped
)

select * from ranked
where _place <= {{ most.examples }}
order by _place
