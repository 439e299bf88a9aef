{#- The controls are the generic tests. These fit them to a feed. -#}

{#- Rows and money by business date and currency. -#}
{% macro feed_control_total(feed, relation, expected, group_by=[]) -%}
    {%- set by_day = [tieout.business_day(feed)] if feed.business_date and tieout.steady(feed, [feed.business_date]) else [] -%}
    {{ tieout.test_control_total(tieout.live_rows(feed, relation), none, expected, tieout.steady(feed, feed.totals), (group_by or by_day) + ([feed.currency.sql] if feed.currency else [])) }}
{%- endmacro %}

{#- A fact's rows, or a dimension's current ones. -#}
{% macro live_rows(feed, relation) %}(select * from {{ relation }} as published{{ ' where is_current' if feed.is_history }}){% endmacro %}
{#- A dimension without its Unknown member. -#}
{% macro versions(feed, relation) %}(select * from {{ relation }} as members where {{ feed.id }} is distinct from {{ tieout.unknown_member() }}){% endmacro %}
{#- Of some columns, those that a live row shares with its key's newest record. -#}
{% macro steady(feed, columns) %}{{ return((columns | selectattr('tracked') if feed.is_history else columns) | map(attribute='sql') | list) }}{% endmacro %}

{#- Stop with the name of a generic test's missing argument, rather than with broken SQL. -#}
{% macro needs(test_name, arguments) %}
    {% for name, value in arguments.items() if execute and not value %}
        {{ exceptions.raise_compiler_error("tieout." ~ test_name ~ " needs `" ~ name ~ "`. Add it under the test's `arguments`.") }}
    {% endfor %}
{% endmacro %}

{% macro outcome_names() %}{{ return(['loaded', 'rejected', 'duplicate', 'superseded', 'held', 'excluded']) }}{% endmacro %}

{#- Two views for the commands. ops._deciding_<feed> has each key's deciding record, and ops._controls_<feed>
    a row for each control that the whole table fails now. Two tables are compared only at the same step. -#}
{% macro standing_views(feed) %}
    {% set name, deciding = feed.name, tieout.ops('_deciding_' ~ feed.name) %}
    {% set compared = tieout.steady(feed, feed.columns) + ([] if feed.is_history else ['_key', '_delivery_id', '_file_name', '_line']) %}
    {% set controls = [('matches_winners', 'true', tieout.test_rows_agree(tieout.live_rows(feed, this), '(select * from ' ~ deciding ~ ' where ' ~ tieout.is_clean() ~ ')', compared))] %}
    {% do controls.extend([
        ('matches_history', tieout.step(name, 'snap') ~ ' = ' ~ tieout.step(name, 'published'), tieout.test_matches_history(this, name)),
        ('one_unknown_member', 'true', 'select count(*) as members from ' ~ this ~ ' where ' ~ feed.id ~ ' = ' ~ tieout.unknown_member() ~ ' having count(*) <> 1'),
    ]) if feed.is_history %}
    {% for history in feed.lookups %}
        {% set is_level = tieout.step(name, 'lookup:' ~ history) ~ ' = ' ~ tieout.step(history, 'published') %}
        {% do controls.append(('facts_point_at_versions', is_level, tieout.test_facts_point_at_versions(this, name, history))) %}
    {% endfor %}
    create or replace view {{ deciding }} as {{ tieout.all_deciding(feed) }};
    create or replace view {{ tieout.ops('_controls_' ~ name) }} as
    {%- for control, applies, failures in controls %}
    select '{{ control }}' as control from (select count(*) as failures from ({{ failures }}) as failed) as counted where failures > 0 and {{ applies }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
{% endmacro %}
