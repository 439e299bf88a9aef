{#- A key has at most one current version, and a version is current exactly when it has no end. -#}
{% test one_current_version(model, feed=none, key=[], is_current='is_current', effective_to='effective_to') %}
{%- if feed %}
    {%- set feed = tieout.feed(feed) %}
    {{ tieout.if_checked_whole(feed, tieout.test_one_current_version(tieout.versions(feed, model), key=feed.key_names)) }}
{%- else %}
    {%- do tieout.needs('one_current_version', {'key': key}) %}
    {%- set key = tieout.listed(key) %}
    {%- set is_open = "coalesce(" ~ effective_to ~ " >= " ~ tieout.open_end() ~ ", true)" %}
    select {{ key | join(', ') }}, count(case when {{ is_current }} then 1 end) as current_versions
    from {{ model }} as checked
    where coalesce({{ is_current }}, true) or {{ is_open }}
    group by {{ key | join(', ') }}
    having count(*) > 1 or count(case when {{ is_current }} and {{ is_open }} then 1 end) = 0
{%- endif %}
{% endtest %}
