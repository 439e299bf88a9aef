{#- No two rows share a key. A null part matches a null part. -#}
{% test no_duplicate_keys(model, feed=none, key=[]) %}
{%- if feed %}
    {%- set feed = tieout.feed(feed) %}
    {{ tieout.if_checked_whole(feed, tieout.test_no_duplicate_keys(model, key=[feed.id] if feed.is_history else feed.key_names)) }}
{%- else %}
    {%- do tieout.needs('no_duplicate_keys', {'key': key}) %}
    {%- set key = tieout.listed(key) %}
    select {{ key | join(', ') }}, count(*) as copies
    from {{ model }} as checked
    group by {{ key | join(', ') }}
    having count(*) > 1
{%- endif %}
{% endtest %}
