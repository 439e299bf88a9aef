{#- dim_<feed>: one row per version. Each touched key is derived again from its earliest touched time. -#}
{% macro dimension(name) -%}
{{ config(
    materialized='tieout_table',
    pre_hook="{{ tieout.before_dimension('" ~ name ~ "') }}",
    post_hook="{{ tieout.after_dimension('" ~ name ~ "') }}",
) }}
{%- set feed = tieout.feed(name) -%}
{%- set snapshot = tieout.input('snap_' ~ name) -%}
{%- set carried = tieout.names(feed.columns) ~ ', _delivery_id, _file_name, _line, _key' -%}
{%- set from_step = tieout.step(feed, 'published:next', 'from_step') -%}
{%- set goes_on = not tieout.is_new(this) -%}
with
{%- if goes_on %} touched as (
    {{ tieout.touched_since(snapshot, from_step) }}
),

-- The version that stood before that time. It may now end elsewhere.
standing as {{ tieout.materialized() }} (
    {{ tieout.reopened_versions() }} and effective_from < _since and {{ from_step }} > 0
),
{% endif %}
points as {{ tieout.materialized(goes_on) }} (
    select {{ carried }}, _version_id, _version_time, _is_deleted, 1 as _first_number
    from {{ snapshot }}
    {%- if goes_on %}
    inner join touched using (_key)
    {%- endif %}
    where dbt_valid_to is null and not _is_withdrawn
    {%- if goes_on %}
        and _version_time >= _since
        and _version_time >= (select min(_since) from touched)
    union all
    select {{ carried }}, {{ name }}_key, effective_from, false, version_number from standing
    union all
    select {{ carried }}, null, effective_to, true, version_number from standing where effective_to < _since
    {%- endif %}
),

-- Neighbours that agree on every tracked column are one version.
neighbours as (
    select
        _key, _version_id, _version_time, _is_deleted, _first_number,
        _tracked, lag(_tracked) over (partition by _key order by _version_time) as _tracked_before
    from (
        select *, case when not _is_deleted then {{ tieout.packed(feed.columns | selectattr('tracked') | list) }} end as _tracked
        from points
    ) as packed
),

ranges as (
    select
        _version_id,
        max(_first_number) over history - 1 + count(case when not _is_deleted then 1 end) over history as _number,
        lead(_version_time, 1, {{ tieout.open_end() }}) over timeline as _until,
        -- Past a gap, if there is one: gaps never follow each other.
        case
            when lead(_is_deleted) over timeline then lead(_version_time, 2, {{ tieout.open_end() }}) over timeline
            else lead(_version_time, 1, {{ tieout.open_end() }}) over timeline
        end as _next_from
    from neighbours
    where _tracked is distinct from _tracked_before
    window
        timeline as (partition by _key order by _version_time),
        history as (partition by _key order by _version_time rows unbounded preceding)
),

versions as (
    select
        _version_id as {{ name }}_key,
        {{ tieout.names(feed.columns) }},
        cast(_number as integer) as version_number,
        _version_time as effective_from,
        _until as effective_to,
        _until = {{ tieout.open_end() }} as is_current,
        _delivery_id, _file_name, _line, _key, _next_from
    from points
    inner join ranges using (_version_id)
    where not _is_deleted

    union all

    -- The Unknown member.
    select {{ tieout.unknown_member() }}, {{ 'null, ' * (feed.columns | length + 3) }}false{{ ', null' * 5 }}
    where {{ from_step }} = 0
)

-- In this order, later loads and queries skip the versions of other times and of other keys.
select * from versions order by date_trunc('month', _next_from), _key
{%- endmacro %}


{% macro open_end() -%}
    timestamp '9999-12-31 00:00:00'
{%- endmacro %}


{% macro touched_since(snapshot, from_step) -%}
    select _key, min(_version_time) as _since
    from {{ snapshot }}
    where _step > {{ from_step }}
    group by _key
{%- endmacro %}


{#- The versions of each `touched` key, from the last one that began before its earliest touched time. -#}
{% macro reopened_versions() -%}
    select {{ tieout.row_id('versions.') }} as _row, versions.*, _since
    from {{ this }} as versions
    inner join touched on versions._key = touched._key
    where _next_from >= _since and _next_from >= (select min(_since) from touched)
{%- endmacro %}


{% macro before_dimension(name) %}
    {% if execute %}
        {% set feed = tieout.feed(name) %}
        {% do tieout.insist_on_snapshot(feed) %}
        {% set intent = tieout.begin_writing(feed, 'published', 'snap', tieout.is_new(this)) %}
        {% set replaced %}
            with touched as ({{ tieout.touched_since(tieout.part('snap', name), intent.from_step) }})
            select _row, {{ tieout.logged_figures(feed) }}
            from ({{ tieout.reopened_versions() }} and effective_from >= _since and effective_from >= (select min(_since) from touched))
            union all
            select _row, {{ tieout.logged_figures(feed, with_values=false) }}
            from ({{ tieout.reopened_versions() }} and effective_from < _since)
        {% endset %}
        {% do tieout.open_publish(feed, intent, replaced) if tieout.has_work(feed, 'published:next') %}
    {% endif %}
{% endmacro %}


{% macro after_dimension(name) %}
    {% if execute %}
        {% set feed = tieout.feed(name) %}
        {% set intent = tieout.intent(feed, 'published') %}
        {% do tieout.close_publish(feed, intent) if tieout.has_work(feed, 'published:next') %}
        {% do tieout.finish_publish(feed, {'published': intent}) %}
    {% endif %}
{% endmacro %}
