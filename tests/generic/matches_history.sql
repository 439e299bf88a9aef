{#- A dimension's versions, the closed ones too, are those that its whole snapshot gives. -#}
{% test matches_history(model, feed) %}
{%- set feed = tieout.feed(feed) %}
{%- set expected %}(
    with points as (
        select *, case when not _is_deleted then {{ tieout.packed(feed.columns | selectattr('tracked') | list) }} end as _tracked
        from {{ tieout.part('snap', feed.name) }}
        where dbt_valid_to is null and not _is_withdrawn
    ),

    ranges as (
        select
            *,
            count(case when not _is_deleted then 1 end) over timeline as version_number,
            lead(_version_time, 1, {{ tieout.open_end() }}) over timeline as effective_to
        from (select *, lag(_tracked) over (partition by _key order by _version_time) as _before from points) as neighbours
        where _tracked is distinct from _before
        window timeline as (partition by _key order by _version_time)
    )

    select *, _version_id as {{ feed.id }}, _version_time as effective_from, effective_to = {{ tieout.open_end() }} as is_current
    from ranges
    where not _is_deleted
){% endset %}
{%- set columns = feed.columns | map(attribute='sql') | list + [feed.id, '_key', 'version_number', 'effective_from', 'effective_to', 'is_current'] %}
{{ tieout.if_checked_whole(feed, tieout.test_rows_agree(tieout.versions(feed, model), expected, columns)) }}
{% endtest %}
