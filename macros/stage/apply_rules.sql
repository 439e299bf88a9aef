{#- What each record's own values say about it. Nothing is filtered out. -#}
{% macro apply_rules(feed, parsed) -%}
    select
        *,
        coalesce(_updated_at > _future_after, false) as _is_future,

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

        {% if feed.exclude -%}
        case
            {%- for reason, condition in feed.exclude.items() %}
            when {{ tieout.rule(condition) }} then '{{ reason }}'
            {%- endfor %}
        end
        {%- else -%}
        cast(null as varchar)
        {%- endif %} as _exclusion,

        -- Invalid values in column order, then broken rules in rule order. A delete needs only its key.
        case when _malformed is null and not _is_deleted then {{ tieout.comma_separated(tieout.faults(feed)) }} end as _faults
    from (
        select
            *,
            {% if feed.updated_at -%}
            case {% for column in feed.updated_at %}when {{ tieout.text_of(column) }} is not null then {{ tieout.instant(feed, column) }} {% endfor %}end
            {%- else -%}
            {{ tieout.null_timestamp() }}
            {%- endif %} as _updated_at,
            {{ feed.sequence.sql if feed.sequence else 0 }} as _sequence,
            {{ 'coalesce(' ~ tieout.rule(feed.deleted_when) ~ ', false)' if feed.deleted_when else 'false' }} as _is_deleted
        from {{ parsed }}
    ) as stamped
{%- endmacro %}


{#- For each fault that a record can have, an expression that gives its reason or null. -#}
{% macro faults(feed) %}
    {% set faults = [] %}
    {% for column in feed.columns if column.type != 'varchar' %}
        {% do faults.append("case when " ~ tieout.is_invalid(column) ~ " then 'INVALID_" ~ column.name | upper ~ "' end") %}
    {% endfor %}
    {% for reason, condition in feed.reject.items() %}
        {% do faults.append(
            "case when " ~ tieout.rule(condition) ~ " then '" ~ reason ~ "' when " ~ tieout.rule(condition) ~ " is null then 'ERROR_IN_" ~ reason ~ "' end"
        ) %}
    {% endfor %}
    {% for name, condition in feed.exclude.items() | list + [('DELETED_WHEN', feed.deleted_when)] if condition %}
        {% do faults.append("case when " ~ tieout.rule(condition) ~ " is null then 'ERROR_IN_" ~ name ~ "' end") %}
    {% endfor %}
    {{ return(faults) }}
{% endmacro %}


{#-
    A user's condition: true, false, or null where it raises an error, as an overflow or a failed
    cast does. That rejects the one record, where it would otherwise stop the feed.
-#}
{% macro rule(condition) -%}
    try(coalesce(({{ condition }}{{ '\n' if '--' in condition }}), false))
{%- endmacro %}
