{#- A key's half-open ranges are never empty and never overlap. -#}
{% test no_overlapping_versions(model, feed=none, key=[], effective_from='effective_from', effective_to='effective_to') %}
{%- if feed %}
    {%- set feed = tieout.feed(feed) %}
    {{ tieout.if_checked_whole(feed, tieout.test_no_overlapping_versions(tieout.versions(feed, model), key=feed.key_names)) }}
{%- else %}
    {%- do tieout.needs('no_overlapping_versions', {'key': key}) %}
    {%- set key = tieout.listed(key) %}
    select *
    from (
        select
            {{ key | join(', ') }},
            {{ effective_from }} as _starts,
            coalesce({{ effective_to }}, {{ tieout.open_end() }}) as _ends,
            lead({{ effective_from }}) over (partition by {{ key | join(', ') }} order by {{ effective_from }}) as _next_starts
        from {{ model }} as checked
    ) as ranges
    where _starts is null or _ends <= _starts or _ends > _next_starts
{%- endif %}
{% endtest %}
