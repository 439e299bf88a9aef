{#- dim_<feed>: one row per version. Each touched key is derived again from its earliest touched time. -#}
{% macro dimension(name) -%}
{{ tieout.merged_by(name ~ '_key', name, '_next_from') }}
{%- set feed, snapshot, goes_on = tieout.feed(name), tieout.input('snap_' ~ name), tieout.goes_on(name) -%}
{%- set carried = tieout.names(feed.columns) ~ ', _delivery_id, _file_name, _line, _key' -%}
with {% if goes_on %}touched as (
    {{ tieout.touched_since(snapshot, tieout.step(name, 'publishing', 'from_step')) }}
),

-- The version that stood before that time. It may now end elsewhere.
standing as {{ tieout.dialect().kept }} (
    {{ tieout.reopened_versions() }} and effective_from < _since
),

{% endif %}points as {{ tieout.dialect().kept if goes_on else tieout.dialect().inlined }} (
    select {{ carried }}, _version_id, _version_time, _is_deleted, 1 as _first_number
    from {{ tieout.by_index(snapshot, '_key', 'select _key, _since from touched', '_version_time') ~ ' as beliefs inner join touched using (_key)' if goes_on else snapshot }}
    where dbt_valid_to is null and not _is_withdrawn
    {%- if goes_on %} and _version_time >= _since and _version_time >= (select min(_since) from touched)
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
        _is_deleted <> lag(_is_deleted, 1, true) over timeline or not _is_deleted and (
            {%- for column in feed.columns if column.tracked and column not in feed.key %}
            {{ column.sql }} is distinct from lag({{ column.sql }}) over timeline or
            {%- endfor %} false
        ) as _is_change
    from points
    window timeline as (partition by _key order by _version_time)
),

ranges as (
    select
        _version_id,
        max(_first_number) over history - 1 + count(case when not _is_deleted then 1 end) over history as _number,
        lead(_version_time, 1, {{ tieout.open_end() }}) over timeline as _until,
        case -- Past a gap, if there is one: gaps never follow each other.
            when lead(_is_deleted) over timeline then lead(_version_time, 2, {{ tieout.open_end() }}) over timeline
            else lead(_version_time, 1, {{ tieout.open_end() }}) over timeline
        end as _next_from
    from neighbours
    where _is_change
    window timeline as (partition by _key order by _version_time), history as (partition by _key order by _version_time rows unbounded preceding)
),

versions as (
    select
        _version_id as {{ name }}_key, {{ tieout.names(feed.columns) }}, cast(_number as integer) as version_number,
        _version_time as effective_from, _until as effective_to, _until = {{ tieout.open_end() }} as is_current,
        _delivery_id, _file_name, _line, _key, _next_from
    from points inner join ranges using (_version_id)
    where not _is_deleted
    {%- if not goes_on %}
    union all -- The Unknown member.
    select {{ tieout.unknown_member() }}, {{ 'null, ' * (feed.columns | length + 3) }}false{{ ', null' * 5 }}
    {%- endif %}
)

select * from versions
{%- if not tieout.dialect().has_indexes %}
-- In this order, later loads and queries skip the versions of other times and of other keys.
order by date_trunc('month', _next_from), _key
{%- endif %}
{%- endmacro %}

{#- `is_incremental()`, unless the snapshot has started afresh since the dimension was built. -#}
{% macro goes_on(name) %}
    {% set stages = tieout.progress(name) if is_incremental() else {} %}
    {{ return('snap' in stages and tieout.next_batch(stages.get('published'), stages.snap, false).from_step > 0) }}
{% endmacro %}

{% macro unknown_member() %}cast('00000000-0000-0000-0000-000000000000' as uuid){% endmacro %}
{% macro touched_since(snapshot, step) %}select _key, min(_version_time) as _since from {{ snapshot }} where _step > {{ step }}{{ tieout.near_end(snapshot, '_step') }} group by _key{% endmacro %}

{#- The versions of each `touched` key, from the last one that began before its earliest touched time. -#}
{% macro reopened_versions() -%}
    select {{ tieout.dialect().row_id | replace('rowid', 'versions.rowid') }} as _row, versions.*, _since
    from {{ tieout.by_index(this, '_key', 'select _key, _since from touched', '_next_from', with_row_id=true) }} as versions inner join touched on versions._key = touched._key
    where _next_from >= _since and _next_from >= (select min(_since) from touched)
{%- endmacro %}

{% macro replaced_versions(feed, batch) -%}
    with touched as ({{ tieout.touched_since(tieout.part('snap', feed.name), batch.from_step) }})
    select _row, {{ tieout.logged_figures(feed) }}
    from ({{ tieout.reopened_versions() }} and effective_from >= _since and effective_from >= (select min(_since) from touched)) as later
    union all
    select _row, {{ tieout.logged_figures(feed, with_values=false) }} from ({{ tieout.reopened_versions() }} and effective_from < _since) as standing
{%- endmacro %}

{#- `dbt run` leaves snapshots out, and a dimension must not pass for up to date without its own. -#}
{% macro insist_on_snapshot(feed, batch) %}
    {% set missed = run_query(tieout.loads(feed, 'landed') ~ ' and is_touched and coalesce(removed_step, added_step) > ' ~ batch.to_step).rows %}
    {{ exceptions.raise_compiler_error("snap_" ~ feed.name ~ " has not taken in the latest records. Run: " ~ tieout.build_command()) if missed }}
{% endmacro %}
