-- One row per version of a technician, and one for the Unknown member.
-- A later build derives each touched technician again, from the earliest time that it touched.
{{ config(
    materialized='incremental',
    unique_key='technicians_key',
    incremental_strategy='tieout_merge',
    on_schema_change='ignore',
    pre_hook="{{ tieout.before_publish('technicians') }}",
    post_hook="{{ tieout.after_publish('technicians') }}",
    **tieout.table_config('_next_from')
) }}
{#- `is_incremental()`, unless the snapshot has started afresh. #}
{%- set goes_on = tieout.goes_on('technicians') %}

with beliefs as (
    select * from {{ tieout.input('snap_technicians') }}
),

{% if goes_on -%}
touched as (
    select
        _key,
        min(_version_time) as touched_at
    from beliefs
    where _step > {{ tieout.step('technicians', 'publishing', 'from_step') }}
    group by _key
),

-- The version that stood before that time. It may now end elsewhere.
standing as (
    select versions.*
    from {{ this }} as versions
    inner join touched on versions._key = touched._key
    where versions.effective_from < touched.touched_at and versions._next_from >= touched.touched_at
),

{% endif -%}

points as (
    select
        beliefs._version_id as technicians_key,
        beliefs.technician_id,
        beliefs.region,
        beliefs.since,
        beliefs._version_time as effective_from,
        1 as first_number,
        beliefs._delivery_id,
        beliefs._file_name,
        beliefs._line,
        beliefs._key
    from beliefs
    {%- if goes_on %}
    inner join touched on beliefs._key = touched._key and beliefs._version_time >= touched.touched_at
    {%- endif %}
    where beliefs.dbt_valid_to is null and not beliefs._is_withdrawn
    {%- if goes_on %}
    union all
    select
        technicians_key,
        technician_id,
        region,
        since,
        effective_from,
        version_number as first_number,
        _delivery_id,
        _file_name,
        _line,
        _key
    from standing
    {%- endif %}
),

compared as (
    select
        *,
        row_number() over timeline as place,
        lag(region) over timeline as region_before
    from points
    window timeline as (partition by technician_id order by effective_from)
),

-- A record that repeats the region before it opens no version.
versions as (
    select
        *,
        max(first_number) over timeline - 1 + row_number() over timeline as version_number,
        lead(effective_from, 1, {{ tieout.open_end() }}) over timeline as effective_to
    from compared
    where place = 1 or region is distinct from region_before
    window timeline as (partition by technician_id order by effective_from)
)

select
    technicians_key,
    technician_id,
    region,
    since,
    cast(version_number as integer) as version_number,
    effective_from,
    effective_to,
    effective_to = {{ tieout.open_end() }} as is_current,
    _delivery_id,
    _file_name,
    _line,
    _key,
    -- This feed deletes no technician, so no gap lies between two versions.
    effective_to as _next_from
from versions
{%- if not goes_on %}
union all
select
    {{ tieout.unknown_member() }} as technicians_key,
    null as technician_id,
    null as region,
    null as since,
    null as version_number,
    null as effective_from,
    null as effective_to,
    false as is_current,
    null as _delivery_id,
    null as _file_name,
    null as _line,
    null as _key,
    null as _next_from
{%- endif %}
