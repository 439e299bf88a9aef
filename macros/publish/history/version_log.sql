{#-
    snap_<feed>: a dbt snapshot with one subject per key and version time. Keyed on the business key
    alone, a snapshot could not place a late version. dbt_valid_from and dbt_valid_to say when the
    warehouse believed a row, and a version that new evidence overturns is flagged, not erased.
    The settings that are empty here override those that a project gives all of its snapshots.
-#}
{% macro version_log(name) -%}
{{ config(
    strategy='check',
    unique_key='_version_id',
    check_cols=['_content'],
    updated_at='_believed_at',
    dbt_valid_to_current='',
    hard_deletes=none,
    invalidate_hard_deletes=none,
    snapshot_meta_column_names={},
    meta={'tieout_feed': name},
    pre_hook="{{ tieout.before_version_log('" ~ name ~ "') }}",
    post_hook="{{ tieout.after_version_log('" ~ name ~ "') }}",
) }}
{%- set feed = tieout.feed(name) -%}
{%- set stamp = tieout.step(feed, 'snap:next') ~ ' as _step, ' ~ tieout.this_moment() ~ ' as _believed_at' -%}
with versions as (
    select
        *,
        {{ tieout.uuid_of(tieout.pieces([tieout.key_column(feed), {'sql': '_version_time', 'type': 'timestamp'}])) }} as _version_id,
        false as _is_withdrawn,
        {{ tieout.version_content(feed) }} as _content
    from {{ tieout.input('stg_' ~ name) }}
)
{%- if execute and load_relation(this) %},

believed as {{ tieout.materialized(false) }} (
    select _key, _version_time, _version_id from {{ this }} where dbt_valid_to is null and not _is_withdrawn
),

in_doubt as (
    select * from believed where {{ tieout.step(feed, 'snap:next', 'from_step') }} = 0
    union all
    select * from believed where _key in ({{ tieout.replayed_keys(feed) }})
)

-- A version that was in doubt, and that the evidence no longer gives, is withdrawn.
select
    {{ tieout.names(feed.columns) }}, _delivery_id, _file_name, _line,
    coalesce(versions._key, in_doubt._key) as _key,
    coalesce(versions._version_time, in_doubt._version_time) as _version_time,
    _is_deleted, _is_restated,
    coalesce(versions._version_id, in_doubt._version_id) as _version_id,
    versions._version_id is null as _is_withdrawn,
    _content,
    {{ stamp }}
from versions
full join in_doubt on versions._version_id = in_doubt._version_id
{%- else %}

select *, {{ stamp }}
from versions
{%- endif %}
{%- endmacro %}


{#- The MD5 of a version's values and origin. It is salted, so that other columns reopen every belief. -#}
{% macro version_content(feed) -%}
    {%- set shape = local_md5(tojson(feed.columns | map(attribute='name') | list + feed.columns | map(attribute='type') | list + [feed.key])) -%}
    {%- set origin = [{'sql': '_delivery_id', 'type': 'varchar'}, {'sql': '_line', 'type': 'bigint'}, {'sql': '_is_deleted', 'type': 'boolean'}] -%}
    {{ tieout.uuid_of("'" ~ shape[:8] ~ "' || " ~ tieout.pieces(feed.columns + origin)) }}
{%- endmacro %}


{% macro before_version_log(name) %}
    {% if execute %}
        {% set feed = tieout.feed(name) %}
        {% set exists = load_relation(this) is not none %}
        {% set intent = tieout.begin_writing(feed, 'snap', 'records', is_new=not exists, adapts=true) %}
        {% do tieout.insist_on_staged(feed, intent) %}
        {% do tieout.note_savepoint(feed, 'snap') %}
        {{ tieout.fit_version_log(feed, intent.to_step) if exists and intent.from_step == 0 }}
    {% endif %}
{% endmacro %}


{% macro after_version_log(name) %}
    {% if execute %}
        {% do tieout.write_progress({'name': name}, {'snap': tieout.intent({'name': name}, 'snap')}) %}
    {% endif %}
{% endmacro %}


{#-
    A snapshot outlives a full refresh, so a column whose type has changed is kept under a new name.
    A belief then stands only if its columns give its `_content`: the salt is too short to rely on.
-#}
{% macro fit_version_log(feed, step) %}
    {% set stored = adapter.get_columns_in_relation(this) %}
    {% for new in adapter.get_columns_in_relation(tieout.part('stg', feed.name)) %}
        {% for old in stored if old.name | lower == new.name | lower %}
            {% if old.data_type != new.data_type and not (old.is_string() and new.is_string()) %}
                alter table {{ this }} rename column "{{ old.name }}" to "_{{ old.name }}_before_step_{{ step }}";
                alter table {{ this }} add column "{{ new.name }}" {{ new.data_type }};
            {% endif %}
        {% else %}
            alter table {{ this }} add column "{{ new.name }}" {{ new.data_type }};
        {% endfor %}
    {% endfor %}
    update {{ this }} set _content = null where dbt_valid_to is null and _content <> {{ tieout.version_content(feed) }};
    {#- A row that was moved, withdrawn or copied by hand is believed no longer. #}
    update {{ this }} set dbt_valid_to = {{ tieout.this_moment() }}
    where dbt_valid_to is null and (
        (_key is not null and _version_id <> {{ tieout.uuid_of(tieout.pieces([tieout.key_column(feed), {'sql': '_version_time', 'type': 'timestamp'}])) }})
        or (_is_withdrawn and _content is not null)
        or _version_id in (select _version_id from {{ this }} where dbt_valid_to is null group by _version_id having count(*) > 1)
    );
{% endmacro %}


{#- `dbt run` leaves snapshots out, and a dimension must not pass for up to date without its own. -#}
{% macro insist_on_snapshot(feed) %}
    {% set missed %}
        select count(*)
        from {{ tieout.ops('_loads') }}
        where feed = '{{ feed.name }}'
            and coalesce(removed_step, added_step) > {{ tieout.step(feed, 'snap') }}
            and coalesce(removed_step, added_step) <= {{ tieout.step(feed, 'records') }}
    {% endset %}
    {% if tieout.value_of(missed) %}
        {{ exceptions.raise_compiler_error("snap_" ~ feed.name ~ " has not taken in the latest records. Run: " ~ tieout.build_command()) }}
    {% endif %}
{% endmacro %}
