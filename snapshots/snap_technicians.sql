{% snapshot snap_technicians %}

-- Each version of a technician, and when the warehouse believed it. The subject is the version and
-- not the technician, so that a late one finds its place. The empty settings override a project's own.
{{ config(
    strategy='check',
    unique_key='_version_id',
    check_cols=['_content'],
    updated_at='_believed_at',
    dbt_valid_to_current='',
    hard_deletes=none,
    invalidate_hard_deletes=none,
    snapshot_meta_column_names={},
    meta={'tieout_feed': 'technicians'},
    pre_hook="{{ tieout.before_snapshot('technicians') }}",
    post_hook="{{ tieout.after_snapshot('technicians') }}",
    **tieout.table_config('_version_time')
) }}

with versions as (
    select
        *,
        {{ tieout.version_id(tieout.feed('technicians')) }} as _version_id,
        {{ tieout.version_content(tieout.feed('technicians')) }} as _content
    from {{ tieout.input('stg_technicians') }}
),

-- What is believed of the technicians that this batch derives again, or was left by a build that stopped.
in_doubt as (
    select
        _key,
        _version_time,
        _version_id
    {% if execute and load_relation(this) -%}
    from {{ this }}
    where
        dbt_valid_to is null
        and not _is_withdrawn
        and (
            _key in (select contested._key from {{ tieout.contested('technicians') }} as contested)
            or _step > {{ tieout.step('technicians', 'staged', 'from_step') }}
        )
    {%- else -%}
    from versions
    where false
    {%- endif %}
)

-- A version in doubt that the evidence no longer gives is flagged, and not erased.
select
    versions.technician_id,
    versions.region,
    versions.since,
    versions._delivery_id,
    versions._file_name,
    versions._line,
    coalesce(versions._key, in_doubt._key) as _key,
    coalesce(versions._version_time, in_doubt._version_time) as _version_time,
    versions._is_deleted,
    versions._is_restated,
    coalesce(versions._version_id, in_doubt._version_id) as _version_id,
    versions._version_id is null as _is_withdrawn,
    versions._content,
    {{ tieout.step('technicians', 'staged') }} as _step,
    {{ tieout.this_moment() }} as _believed_at
from versions
full join in_doubt on versions._version_id = in_doubt._version_id

{% endsnapshot %}
