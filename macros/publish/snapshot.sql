{#- snap_<feed>: a dbt snapshot with one subject per key and version time. Keyed on the business key alone, it
    could not place a late version. A version that new evidence overturns is flagged, not erased.
    The settings that are empty here override those that a project gives all of its snapshots. dbt's comparison repeats the query, and Trino would plan too many stages of the view. -#}
{% macro version_log(name) -%}
{{ config(
    strategy='check', unique_key='_version_id', check_cols=['_content'], updated_at='_believed_at', meta={'tieout_feed': name},
    dbt_valid_to_current='', hard_deletes=none, invalidate_hard_deletes=none, snapshot_meta_column_names={},
    pre_hook="{{ tieout.before_snapshot('" ~ name ~ "') }}", post_hook="{{ tieout.after_snapshot('" ~ name ~ "') }}", **tieout.table_config('_version_time')
) }}
{%- set feed = tieout.feed(name) -%}
{%- set from_step = tieout.step(name, 'staged', 'from_step') -%}
with versions as (
    select *, {{ tieout.version_id(feed) }} as _version_id, {{ tieout.version_content(feed) }} as _content
    from {{ tieout.input('stg_' ~ name) if tieout.dialect().has_temp_tables else tieout.scratch(feed, 'versions') ~ ' -- A copy of ' ~ tieout.input('stg_' ~ name) }}
),

in_doubt as (
    {%- if execute and load_relation(this) %}
    select _key, _version_time, _version_id from {{ this }}
    where dbt_valid_to is null and not _is_withdrawn and _step > {{ from_step }}{{ tieout.near_end(this, '_step') }}
    union all
    select _key, _version_time, _version_id from {{ tieout.by_index(this, '_key', "select _key, timestamp '0001-01-01' as _since from " ~ feed.contested, '_version_time') }} as beliefs
    where dbt_valid_to is null and not _is_withdrawn and _step <= {{ from_step }}
        and _key in ({{ tieout.few('select _key from ' ~ feed.contested) }})
    {%- else %}
    select _key, _version_time, _version_id from versions where false
    {%- endif %}
)

-- A version that was in doubt, and that the evidence no longer gives, is withdrawn.
select
    {{ tieout.names(feed.columns) }}, _delivery_id, _file_name, _line,
    coalesce(versions._key, in_doubt._key) as _key, coalesce(versions._version_time, in_doubt._version_time) as _version_time,
    _is_deleted, _is_restated, coalesce(versions._version_id, in_doubt._version_id) as _version_id, versions._version_id is null as _is_withdrawn, _content,
    {{ tieout.step(name, 'staged') }} as _step, {{ tieout.this_moment() }} as _believed_at
from versions
full join in_doubt on versions._version_id = in_doubt._version_id
{%- endmacro %}

{% macro version_id(feed) -%}
    {{ tieout.dialect().uuid_of % tieout.pieces([{'sql': '_key', 'type': feed.key_type}, {'sql': '_version_time', 'type': 'timestamp'}]) }}
{%- endmacro %}

{#- The MD5 of a version's values and origin. It is salted, so that other columns reopen every belief. -#}
{% macro version_content(feed) -%}
    {%- set shape = local_md5(tojson(feed.columns | map(attribute='name') | list + feed.columns | map(attribute='type') | list + [feed.key])) -%}
    {%- set origin = [{'sql': '_delivery_id', 'type': 'varchar'}, {'sql': '_line', 'type': 'bigint'}, {'sql': '_is_deleted', 'type': 'boolean'}] -%}
    {{ tieout.dialect().uuid_of % ("'" ~ shape[:8] ~ "' || " ~ tieout.pieces(feed.columns + origin)) }}
{%- endmacro %}

{#- A snapshot outlives a fresh start. A column whose type has changed is then kept under a new name, and what was edited by hand is believed no longer. -#}
{% macro before_snapshot(name) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set feed, batch = tieout.feed(name), tieout.stage_batch(name, not load_relation(this)) %}
    {% do tieout.run('drop table if exists ' ~ make_temp_relation(this)) if not tieout.dialect().has_temp_tables %}
    {% do tieout.make_scratch(feed, 'versions', 'select * from ' ~ tieout.part('stg', name)) if '-- A copy of ' in sql %}
    {{ return('') if batch.from_step > 0 or not load_relation(this) }}
    {% set stored = adapter.get_columns_in_relation(this) %}
    {% for new in adapter.get_columns_in_relation(tieout.part('stg', name)) %}
        {% for old in stored if old.name | lower == new.name | lower %}
            {% if old.data_type != new.data_type and not (old.is_string() and new.is_string()) %}
                alter table {{ this }} rename column "{{ old.name }}" to "_{{ old.name }}_before_step_{{ batch.to_step }}";
                alter table {{ this }} add column "{{ new.name }}" {{ new.data_type }};
            {% endif %}
        {% else %}
            alter table {{ this }} add column "{{ new.name }}" {{ new.data_type }};
        {% endfor %}
    {% endfor %}
    update {{ this }} set _content = _version_id where dbt_valid_to is null and _content <> {{ tieout.version_content(feed) }};
    update {{ this }} set dbt_valid_to = {{ tieout.this_moment() }}
    where dbt_valid_to is null and (
        (_key is not null and _version_id <> {{ tieout.version_id(feed) }}) or (_is_withdrawn and _content is not null)
        or _version_id in (select _version_id from {{ this }} where dbt_valid_to is null group by _version_id having count(*) > 1)
    );
{% endmacro %}

{% macro after_snapshot(name) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set batch = tieout.progress(name).staged %}
    {% do (tieout.write_progress(name, {'snap': batch}), tieout.drop_scratch({'name': name}, ['versions'])) %}
    {{ return('analyze ' ~ this if batch.from_step == 0 and tieout.dialect().needs_statistics else '') }}
{% endmacro %}

{#- dbt compares a batch with every open row. This shows it only those that tieout's batch can match. `tieout init` opts a project in. -#}
{% macro snapshot_staging_table(strategy, source_sql, target_relation) %}
    {% set name = config.get('meta', {}).get('tieout_feed') %}
    {% set keys = 'select _key, min(_version_time) as _since from snapshot_query group by _key' %}
    {% set nearby = '(select * from ' ~ tieout.by_index(target_relation, '_key', keys, '_version_time') ~ ' as beliefs'
        ~ ' where _version_time >= (select min(_version_time) from snapshot_query) and _version_id in (select _version_id from snapshot_query)) as nearby' %}
    {{ return(dbt.default__snapshot_staging_table(strategy, source_sql, nearby if name and tieout.progress(name).staged.from_step else target_relation)) }}
{% endmacro %}
