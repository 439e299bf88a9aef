{#- Controls on any process that captures changes, in portable SQL. Each returns no rows when all is well. -#}

{#- The three sums that must hold between a source, its copy, and the changes that led to the copy. -#}
{% macro counts_reconcile(copy, original, changes, before, operation, labels) -%}
    with counts as (
        select
            (select count(*) from {{ original }}) as source_rows,
            (select count(*) from {{ copy }}) as target_rows,
            {{ '(select count(*) from ' ~ before ~ ')' if before else 0 }} as rows_before,
            {%- for name, values in labels.items() %}
            count(case when {{ operation }} in (
                {%- for value in tieout.listed(values) %}{{ tieout.literal(value) }}{{ ', ' if not loop.last }}{% endfor -%}
            ) then 1 end) as {{ name }},
            {%- endfor %}
            count(*) as captured
        from {{ changes }}
    )

    select 'target rows differ from source rows' as fault, counts.* from counts
    where target_rows <> source_rows
    union all
    select 'rows before, plus inserts, less deletes, differ from target rows' as fault, counts.* from counts
    where rows_before + inserts - deletes <> target_rows
    union all
    select 'a change is no insert, update or delete' as fault, counts.* from counts
    where inserts + updates + deletes <> captured
{%- endmacro %}


{#- Rows that are not known to lie in the half-open window. A null date or bound is not. -#}
{% macro dates_in_window(relation, moment, window_start, window_end) -%}
    select *
    from {{ relation }}
    where case when {{ moment }} >= ({{ window_start }}) and {{ moment }} < ({{ window_end }}) then 0 else 1 end = 1
{%- endmacro %}


{#- Each half-open window must start where the ones before it ended. -#}
{% macro no_gaps_or_overlaps(relation, window_start, window_end, group_by) -%}
    with spans as (
        select
            {%- for expression in group_by %} {{ expression }} as group_{{ loop.index }},{% endfor %}
            {{ window_start }} as starts_at,
            {{ window_end }} as ends_at,
            max({{ window_end }}) over (
                {% if group_by %}partition by {{ group_by | join(', ') }}{% endif %}
                order by {{ window_start }}, {{ window_end }}
                rows between unbounded preceding and 1 preceding
            ) as covered_until
        from {{ relation }}
    ),

    judged as (
        select
            spans.*,
            case
                when starts_at is null or ends_at is null then 'missing bound'
                when ends_at <= starts_at then 'empty'
                when starts_at > covered_until then 'gap'
                when starts_at < covered_until then 'overlap'
            end as fault
        from spans
    )

    select * from judged where fault is not null
{%- endmacro %}


{#- Known changes that were captured less often than they are listed. An empty sample proves nothing, and fails. -#}
{% macro known_changes_captured(captured, known, columns) -%}
    {%- set names = columns | join(', ') -%}
    select 'not captured' as fault, {{ names }}
    from ({{ tieout.unmatched_rows('select * from ' ~ captured, 'select * from ' ~ known, columns) }}) as differences
    where surplus_in_table < 0
    union all
    select 'the sample is empty' as fault{% for _ in columns %}, null{% endfor %}
    from (select count(*) as listed from {{ known }}) as sample_size
    where listed = 0
{%- endmacro %}
