{#- Each fact points at a version of its key that covers its business date, or at the Unknown member. -#}
{% test facts_point_at_versions(model, feed, lookup=none) %}
{%- set feed = tieout.feed(feed) %}
{%- set failures %}
    {%- for history in feed.lookups if lookup in (none, history) %}
    select '{{ history }}' as lookup, staged._file_name, staged._line
    from {{ model }} as staged left join {{ tieout.part('dim', history) }} as versions on staged.{{ history }}_key = versions.{{ history }}_key
    where not coalesce(case
        when staged.{{ history }}_match = 'matched' then versions._key = {{ tieout.lookup_key(feed, history) }}
            and {{ tieout.as_of(feed) }} >= versions.effective_from and {{ tieout.as_of(feed) }} < versions.effective_to
        else versions.{{ history }}_key = {{ tieout.unknown_member() }}
    end, false)
    {{ 'union all' if not loop.last }}
    {%- else %}
    select 1 as lookup where false
    {%- endfor %}
{%- endset %}
{{ tieout.if_checked_whole(feed, failures) }}
{% endtest %}
