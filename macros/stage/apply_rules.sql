{#- What each record's own values say about it. Nothing is filtered out. -#}
{% macro apply_rules(feed, parsed) -%}
    select
        *,
        {% if feed.updated_at -%}
        case {% for column in feed.updated_at %}when {{ tieout.text_of(column) }} is not null then {{ tieout.instant(feed, column) }} {% endfor %}end
        {%- else -%}
        cast(null as timestamp)
        {%- endif %} as _updated_at,
        {{ feed.sequence.sql if feed.sequence else 0 }} as _sequence,
        coalesce(_updated_at > _future_after, false) as _is_future,
        coalesce({{ tieout.rule(feed.deleted_when) if feed.deleted_when else 'null' }}, false) as _is_deleted,

        -- Why the record cannot be ranked against others of its key.
        case
            when _malformed is not null then 'MALFORMED_ROW'
            {%- for column in feed.key if not column.nullable %}
            when {{ tieout.text_of(column) }} is null then 'MISSING_KEY'
            {%- endfor %}
            {%- for column in feed.key if column.type != 'varchar' %}
            when {{ tieout.is_invalid(column) }} then 'INVALID_{{ column.name | upper }}'
            {%- endfor %}
            {%- for column in feed.updated_at %}
            when _updated_at is null and {{ tieout.is_invalid(column) }} then 'INVALID_{{ column.name | upper }}'
            {%- endfor %}
            {%- for column in feed.updated_at[:1] %}
            when _updated_at is null then 'INVALID_{{ column.name | upper }}'
            {%- endfor %}
            {%- if feed.sequence %}
            when _sequence is null then 'INVALID_{{ feed.sequence.name | upper }}'
            {%- endif %}
        end as _unranked,

        case
            {%- for reason, condition in feed.exclude.items() %}
            when {{ tieout.rule(condition) }} then '{{ reason }}'
            {%- else %}
            when false then ''
            {%- endfor %}
        end as _exclusion,

        -- Invalid values in column order, then broken rules in rule order. A delete needs only its key.
        case when _malformed is null and not _is_deleted then nullif(concat_ws(
            ',',
            {%- for column in feed.columns if column.type != 'varchar' %}
            case when {{ tieout.is_invalid(column) }} then 'INVALID_{{ column.name | upper }}' end,
            {%- endfor %}
            {%- for reason, condition in feed.reject.items() %}
            case when {{ tieout.rule(condition) }} is not false then if({{ tieout.rule(condition) }}, '{{ reason }}', 'ERROR_IN_{{ reason }}') end,
            {%- endfor %}
            {%- for name, condition in feed.exclude.items() | list + [('DELETED_WHEN', feed.deleted_when)] if condition %}
            case when {{ tieout.rule(condition) }} is null then 'ERROR_IN_{{ name }}' end,
            {%- endfor %}
            null
        ), '') end as _faults
    from {{ parsed }}
{%- endmacro %}


{#-
    A user's condition: true, false, or null where it raises an error, as an overflow or a failed
    cast does. That rejects the one record, where it would otherwise stop the feed.
-#}
{% macro rule(condition) -%}
    try(coalesce(({{ condition }}{{ '\n' if '--' in condition }}), false))
{%- endmacro %}
