{#- dim_<feed>: one row per version. Each touched key is derived again from its earliest touched time. -#}
{% macro dimension(name) -%}
{{ config(
    materialized='incremental',
    incremental_strategy='append',
    pre_hook="{{ tieout.before_dimension('" ~ name ~ "') }}",
    post_hook="{{ tieout.after_dimension('" ~ name ~ "') }}",
) }}
{%- set feed = tieout.feed(name) -%}
{%- set snapshot = tieout.input('snap_' ~ name) -%}
{%- set carried = tieout.names(feed.columns) ~ ', _delivery_id, _file_name, _line, _key' -%}
with
{%- if is_incremental() %} touched as (
    {{ tieout.touched_since(feed, snapshot) }}
),

-- The version that stood before that time. It may now end elsewhere.
standing as materialized (
    {{ tieout.reopened_versions(this, 'touched') }} and effective_from < _since
),
{% endif %}
points as {{ 'materialized' if is_incremental() else 'not materialized' }} (
    select {{ carried }}, _version_id, _version_time, _is_deleted, 1 as _first_number
    from {{ snapshot }}
    {%- if is_incremental() %}
    inner join touched using (_key)
    {%- endif %}
    where dbt_valid_to is null and not _is_withdrawn
    {%- if is_incremental() %}
        and _version_time >= _since
        and _version_time >= (select min(_since) from touched)
    union all
    select {{ carried }}, {{ name }}_key, effective_from, false, version_number from standing
    union all
    select {{ carried }}, null, effective_to, true, version_number from standing where effective_to < _since
    {%- endif %}
),

-- Neighbours that agree on every tracked column are one version. Only narrow rows are sorted.
changes as (
    select _key, _version_id, _version_time, _is_deleted, _first_number
    from (
        select *, case when not _is_deleted then {{ tieout.hashed(feed.columns | selectattr('tracked')) }} end as _tracked
        from points
    )
    qualify _tracked is distinct from lag(_tracked) over (partition by _key order by _version_time)
),

ranges as (
    select
        _version_id,
        max(_first_number) over history - 1 + count(*) filter (not _is_deleted) over history as _number,
        lead(_version_time, 1, {{ tieout.open_end() }}) over history as _until,
        -- Past a gap, if there is one: gaps never follow each other.
        case
            when lead(_is_deleted) over history then lead(_version_time, 2, {{ tieout.open_end() }}) over history
            else _until
        end as _next_from
    from changes
    window history as (partition by _key order by _version_time rows unbounded preceding)
)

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

union all by name

select {{ tieout.unknown_member() }} as {{ name }}_key, false as is_current
where {{ tieout.step(feed, 'published', 'from_step') }} = 0

-- Closed versions first, so that later loads and current-row queries can skip them.
order by _next_from
{%- endmacro %}


{% macro open_end() -%}
    timestamp '9999-12-31'
{%- endmacro %}


{% macro touched_since(feed, snapshot) -%}
    select _key, min(_version_time) as _since
    from {{ snapshot }}
    where _step > {{ tieout.step(feed, 'published', 'from_step') }}
    group by _key
{%- endmacro %}


{#- Each touched key's versions, from the last one that began before its earliest touched time. -#}
{% macro reopened_versions(dimension, touched) -%}
    select versions.rowid as _row, versions.*, _since
    from {{ dimension }} as versions
    inner join {{ touched }} using (_key)
    where _next_from >= _since and _next_from >= (select min(_since) from {{ touched }})
{%- endmacro %}


{% macro before_dimension(name) %}
    {% if execute %}
        {% set feed = tieout.feed(name) %}
        {% do tieout.insist_on_snapshot(name) %}
        {% set progress = tieout.advance(feed, 'published', 'snap', is_new=not is_incremental()) %}
        {% set old_rows %}
            with touched as ({{ tieout.touched_since(feed, tieout.part('snap', name)) }})
            select _row, {{ tieout.version_figures(feed) }} from ({{ tieout.reopened_versions(this, 'touched') }})
        {% endset %}
        {{ tieout.open_publish(feed, progress, old_rows) }}
    {% endif %}
{% endmacro %}


{% macro after_dimension(name) %}
    {% if execute and tieout.has_work({'name': name}, 'published') %}
        {% set feed = tieout.feed(name) %}
        {% set is_whole = tieout.checks_whole(feed) %}
        {{ tieout.close_publish(feed, tieout.version_figures(feed), is_whole) }}
        {{ tieout.dimension_gates(feed, is_whole) }}
        {{ tieout.dimension_findings(feed) }}
    {% endif %}
{% endmacro %}
