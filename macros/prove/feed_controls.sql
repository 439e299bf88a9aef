{#- The controls that compare a published table with the feed's own records. -#}

{#- Rows and money by business date, against the winning records unless `expected` is given. -#}
{% macro feed_control_total(feed, relation, expected=none, group_by=[]) -%}
    {%- set is_steady = not feed.is_history or (feed.business_date or {}).get('tracked') -%}
    {{ tieout.control_total(
        tieout.live_rows(feed, relation),
        expected or tieout.all_winners(feed),
        tieout.steady(feed, feed.totals),
        group_by or ([tieout.business_day(feed)] if feed.business_date and is_steady else []),
    ) }}
{%- endmacro %}


{% macro facts_point_at_versions(feed, relation, history, dimension) -%}
    select '{{ history }}' as lookup, staged._file_name, staged._line
    from {{ relation }} as staged
    left join {{ dimension }} as versions on staged.{{ history }}_key = versions.{{ history }}_key
    where not coalesce(case
        when staged.{{ history }}_match = 'matched' then versions._key = {{ tieout.lookup_key(feed, history) }}
            and {{ tieout.as_of(feed) }} >= versions.effective_from
            and {{ tieout.as_of(feed) }} < versions.effective_to
        else versions.{{ history }}_key = {{ tieout.unknown_member() }}
    end, false)
{%- endmacro %}


{#- Versions, the closed ones too, that differ from those which the whole snapshot gives. -#}
{% macro matches_history(feed, relation, snapshot) -%}
    {%- set expected -%}
        with points as (
            select *, case when not _is_deleted then {{ tieout.packed(feed.columns | selectattr('tracked') | list) }} end as _tracked
            from {{ snapshot }}
            where dbt_valid_to is null and not _is_withdrawn
        ),

        ranges as (
            select
                *,
                count(case when not _is_deleted then 1 end) over (partition by _key order by _version_time) as version_number,
                lead(_version_time, 1, {{ tieout.open_end() }}) over (partition by _key order by _version_time) as effective_to
            from (select *, lag(_tracked) over (partition by _key order by _version_time) as _tracked_before from points) as neighbours
            where _tracked is distinct from _tracked_before
        )

        select *, _version_id as {{ feed.name }}_key, _version_time as effective_from, effective_to = {{ tieout.open_end() }} as is_current
        from ranges
        where not _is_deleted
    {%- endset -%}
    {{ tieout.unmatched_rows(
        'select * from ' ~ tieout.versions(feed, relation) ~ ' as versions',
        expected,
        feed.columns | map(attribute='sql') | list + [feed.name ~ '_key', '_key', 'version_number', 'effective_from', 'effective_to', 'is_current'],
    ) }}
{%- endmacro %}


{#- A fact's rows, or a dimension's current ones. -#}
{% macro live_rows(feed, relation) -%}
    select * from {{ relation }}{{ ' where is_current' if feed.is_history }}
{%- endmacro %}


{#- A dimension without its Unknown member. -#}
{% macro versions(feed, relation) -%}
    (select * from {{ relation }} where {{ feed.name }}_key is distinct from {{ tieout.unknown_member() }})
{%- endmacro %}


{#- Of some columns, those that a live row shares with its key's newest record. -#}
{% macro steady(feed, columns) %}
    {{ return((columns | selectattr('tracked') if feed.is_history else columns) | map(attribute='sql') | list) }}
{% endmacro %}


{% macro key_names(feed) %}
    {{ return(feed.key | map(attribute='sql') | list) }}
{% endmacro %}


{#- A generic test's query, unless the feed is so large that its load checked the touched keys instead. -#}
{% macro if_checked_whole(feed, failures) -%}
    {%- if execute and tieout.checks_whole(feed) -%}
        {{ failures }}
    {%- else -%}
        -- This table is large, so the load checked the keys that it touched. `dbt test` checks everything.
        select 1 as checked where false
    {%- endif -%}
{%- endmacro %}


{#- For each key of which this build placed a version, the snapshot's last word on it. -#}
{% macro latest_touched_points(feed) -%}
    {%- set snapshot = tieout.part('snap', feed.name) -%}
    with touched as ({{ tieout.touched_since(snapshot, tieout.step(feed, 'published:next', 'from_step')) }}),

    points as {{ tieout.materialized(false) }} (
        select * from {{ snapshot }}
        where dbt_valid_to is null and not _is_withdrawn and _version_time >= (select min(_since) from touched)
    )

    select _key, _is_deleted{% for column in feed.totals + ([feed.business_date] if feed.business_date else []) %}, {{ column.sql }}{% endfor %}
    from points
    inner join (
        select _key, max(_version_time) as _version_time
        from points inner join touched using (_key)
        where _version_time >= _since
        group by _key
    ) as latest using (_key, _version_time)
{%- endmacro %}
