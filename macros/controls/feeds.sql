{#- The controls that compare a published table with the feed's own records. -#}

{#- Rows and money by business date. -#}
{% macro feed_control_total(feed, relation, expected, group_by=[]) -%}
    {%- set by_day = [tieout.business_day(feed)] if feed.business_date and tieout.steady(feed, [feed.business_date]) else [] -%}
    {{ tieout.control_total(tieout.live_rows(feed, relation), expected, tieout.steady(feed, feed.totals), group_by or by_day) }}
{%- endmacro %}

{% macro facts_point_at_versions(feed, relation, history) -%}
    select '{{ history }}' as lookup, staged._file_name, staged._line
    from {{ relation }} as staged left join {{ tieout.part('dim', history) }} as versions on staged.{{ history }}_key = versions.{{ history }}_key
    where not coalesce(case
        when staged.{{ history }}_match = 'matched' then versions._key = {{ tieout.lookup_key(feed, history) }}
            and {{ tieout.as_of(feed) }} >= versions.effective_from and {{ tieout.as_of(feed) }} < versions.effective_to
        else versions.{{ history }}_key = {{ tieout.unknown_member() }}
    end, false)
{%- endmacro %}

{#- Versions, the closed ones too, that differ from those which the whole snapshot gives. -#}
{% macro matches_history(feed) -%}
    {%- set expected -%}
        with points as (select *, {{ tieout.tracked(feed) }} as _tracked from {{ tieout.part('snap', feed.name) }} where dbt_valid_to is null and not _is_withdrawn),
        ranges as (
            select *, count(case when not _is_deleted then 1 end) over timeline as version_number, lead(_version_time, 1, {{ tieout.open_end() }}) over timeline as effective_to
            from (select *, lag(_tracked) over (partition by _key order by _version_time) as _before from points) as neighbours
            where _tracked is distinct from _before
            window timeline as (partition by _key order by _version_time)
        )
        select *, _version_id as {{ feed.id }}, _version_time as effective_from, effective_to = {{ tieout.open_end() }} as is_current from ranges where not _is_deleted
    {%- endset -%}
    {%- set columns = feed.columns | map(attribute='sql') | list + [feed.id, '_key', 'version_number', 'effective_from', 'effective_to', 'is_current'] -%}
    {{ tieout.unmatched_rows('select * from ' ~ tieout.versions(feed, this), expected, columns) }}
{%- endmacro %}

{#- A fact's rows, or a dimension's current ones. -#}
{% macro live_rows(feed, relation) %}select * from {{ relation }} as published{{ ' where is_current' if feed.is_history }}{% endmacro %}

{#- A dimension without its Unknown member. -#}
{% macro versions(feed, relation) -%}
    (select * from {{ relation }} as members where {{ feed.id }} is distinct from {{ tieout.unknown_member() }}) as versions
{%- endmacro %}

{#- Of some columns, those that a live row shares with its key's newest record. -#}
{% macro steady(feed, columns) %}{{ return((columns | selectattr('tracked') if feed.is_history else columns) | map(attribute='sql') | list) }}{% endmacro %}

{% macro key_names(feed) %}{{ return(feed.key | map(attribute='sql') | list) }}{% endmacro %}

{#-
    Two views for the commands. ops._deciding_<feed> has each key's deciding record, and ops._controls_<feed>
    a row for each control that the whole table fails now. Two tables are compared only at the same step.
-#}
{% macro standing_views(feed) %}
    {% set name, deciding = feed.name, tieout.ops('_deciding_' ~ feed.name) %}
    {% set compared = tieout.steady(feed, feed.columns) + ([] if feed.is_history else ['_key', '_delivery_id', '_file_name', '_line']) %}
    {% set controls = [('matches_winners', 'true', tieout.unmatched_rows(tieout.live_rows(feed, this), 'select * from ' ~ deciding ~ ' where ' ~ tieout.is_clean(), compared))] %}
    {% do controls.extend([
        ('matches_history', tieout.step(name, 'snap') ~ ' = ' ~ tieout.step(name, 'published'), tieout.matches_history(feed)),
        ('one_unknown_member', 'true', 'select count(*) as members from ' ~ this ~ ' where ' ~ feed.id ~ ' = ' ~ tieout.unknown_member() ~ ' having count(*) <> 1'),
    ]) if feed.is_history %}
    {% for history in feed.lookups %}
        {% set is_level = tieout.step(name, 'lookup:' ~ history) ~ ' = ' ~ tieout.step(history, 'published') %}
        {% do controls.append(('facts_point_at_versions', is_level, tieout.facts_point_at_versions(feed, this, history))) %}
    {% endfor %}
    create or replace view {{ deciding }} as {{ tieout.all_deciding(feed) }};
    create or replace view {{ tieout.ops('_controls_' ~ name) }} as
    {%- for control, applies, failures in controls %}
    select '{{ control }}' as control from (select count(*) as failures from ({{ failures }}) as failed) as counted where failures > 0 and {{ applies }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
{% endmacro %}
