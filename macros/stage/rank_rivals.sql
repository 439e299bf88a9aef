{#-
    Records that share a key within their delivery, ranked. Most keys occur once and are left out.
    In history, and for future records, only those with the same updated_at compete.
-#}
{% macro rank_rivals(feed, checked) -%}
    {%- set values = [] -%}
    {%- for column in feed.columns -%}
        {%- do values.append(column if column.type == 'varchar' else {
            'type': 'varchar', 'sql': "coalesce(" ~ tieout.as_text(column.sql, column.type) ~ ", '!' || " ~ tieout.text_of(column) ~ ")"
        }) -%}
    {%- endfor -%}
    {%- set weighty = [{'sql': '_is_deleted', 'type': 'boolean'}, {'sql': '(_exclusion is not null)', 'type': 'boolean'}] -%}
    {%- for column in feed.columns if column in feed.totals or (feed.updated_at and column.tracked) -%}
        {%- do weighty.append(values[feed.columns.index(column)]) -%}
    {%- endfor -%}
    {%- set same = '_delivery_id, _key' ~ (', _updated_at' if feed.is_history and feed.updated_at else '') -%}
    with repeated as (
        select {{ same }} from {{ checked }} group by {{ same }} having count(*) > 1
    ),

    rivals as (
        select
            _delivery_id, _file_name, _line, _key, _updated_at, _sequence,
            {{ '_updated_at' if feed.is_history else 'case when _is_future then _updated_at end' }} as _contest,
            {{ tieout.md5(tieout.pieces(values)) }} as _content,
            {{ tieout.pieces(weighty) }} as _money,
            {{ tieout.part_number() if feed.has_parts else 1 }} as _part
        from {{ checked }}
        inner join repeated using ({{ same }})
        where _unranked is null
    )

    select
        _delivery_id, _file_name, _line,
        {%- if feed.last_line_wins %}
        row_number() over (partition by _delivery_id, _key, _content order by _part desc, _file_name desc, _line desc) > 1 as _is_copy,
        {%- else %}
        lag(_content) over contest = _content as _is_copy,
        {%- endif %}
        row_number() over contest > 1 as _is_outranked,
        -- Whether only the hash chose the winner, and whether that choice matters.
        case
            when {{ 'true' if feed.last_line_wins else 'row_number() over contest > 1' }} then null
            when min(_money) over peers <> max(_money) over peers then 'money'
            when min(_content) over peers <> _content then 'hash'
        end as _tie
    from rivals
    window
        contest as (
            partition by _delivery_id, _key, _contest
            order by _updated_at desc, _sequence desc, {{ '_part desc, _file_name desc, _line desc' if feed.last_line_wins else '_content desc, _part, _file_name, _line' }}
        ),
        peers as (
            partition by _delivery_id, _key, _contest
            order by _updated_at desc, _sequence desc range between current row and current row
        )
{%- endmacro %}


{#- Rises from each part of a delivery to the next, since the delivery's name lists them in order. -#}
{% macro part_number() -%}
    strpos(
        (select ' + ' || max(file_name) || ' + ' from {{ tieout.ops('_deliveries') }} as parts where parts.delivery_id = _delivery_id),
        ' + ' || _file_name || ' + '
    )
{%- endmacro %}
