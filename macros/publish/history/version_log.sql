{#-
    snap_<feed>: a dbt snapshot with one subject per key and version time. Keyed on the business key
    alone, a snapshot could not place a late version. dbt_valid_from and dbt_valid_to say when the
    warehouse believed a row, and a version that new evidence overturns is flagged, not erased.
-#}
{% macro version_log(name) -%}
{{ config(
    strategy='check',
    unique_key='_version_id',
    check_cols=['_content'],
    updated_at='_believed_at',
    meta={'tieout_feed': name},
    pre_hook="{{ tieout.before_version_log('" ~ name ~ "') }}",
) }}
{%- set feed = tieout.feed(name) -%}
{%- set shape = local_md5(tojson(feed.columns | map(attribute='name') | list + feed.columns | map(attribute='type') | list + [feed.key])) -%}
with versions as (
    select
        *,
        cast(md5({{ tieout.pieces(['_key', '_version_time']) }}) as uuid) as _version_id,
        false as _is_withdrawn,
        cast(md5('{{ shape[:8] }}' || {{ tieout.pieces(feed.columns | map(attribute='sql') | list + ['_delivery_id', '_line', '_is_deleted']) }}) as uuid) as _content
    from {{ tieout.input('stg_' ~ name) }}
)
{%- if execute and load_relation(this) %},

loads as (
    {{ tieout.loads(feed, 'snap') }}
),

believed as not materialized (
    select _key, _version_time, _version_id from {{ this }} where dbt_valid_to is null and not _is_withdrawn
),

in_doubt as (
    select * from believed where {{ tieout.step(feed, 'snap', 'from_step') }} = 0
    union all
    select * from believed where _key in ({{ tieout.small_side(tieout.replayed_keys(feed, tieout.part('records', name), 'loads')) }})
),

withdrawn as (
    select *, true as _is_withdrawn from in_doubt anti join versions using (_version_id)
)

select *, {{ tieout.step(feed, 'snap') }} as _step, {{ tieout.this_moment() }} as _believed_at
from (select * from versions union all by name select * from withdrawn)
{%- else %}

select *, {{ tieout.step(feed, 'snap') }} as _step, {{ tieout.this_moment() }} as _believed_at
from versions
{%- endif %}
{%- endmacro %}


{#- A snapshot outlives a full refresh, so a column whose type has changed is set aside under a new name. -#}
{% macro before_version_log(name) %}
    {% if execute %}
        {% set feed = tieout.feed(name) %}
        {% set exists = load_relation(this) is not none %}
        {% set progress = tieout.advance(feed, 'snap', 'records', is_new=not exists, adapts=true) %}
        {% if exists and progress.from_step == 0 %}
            {% set retyped %}
                select column_name, new.column_type
                from (describe {{ this }}) as old
                inner join (describe {{ tieout.part('stg', name) }}) as new using (column_name)
                where old.column_type <> new.column_type
            {% endset %}
            {% for column, type in run_query(retyped) %}
                alter table {{ this }} rename column "{{ column }}" to "_{{ column }}_before_step_{{ progress.to_step }}";
                alter table {{ this }} add column "{{ column }}" {{ type }};
            {% endfor %}
        {% endif %}
    {% endif %}
{% endmacro %}


{#- `dbt run` leaves snapshots out, and a dimension must not pass for up to date without its own. -#}
{% macro insist_on_snapshot(name) %}
    {% set missed %}
        select count(*)
        from {{ tieout.ops('_loads') }}
        where feed = '{{ name }}'
            and greatest(added_step, removed_step) > {{ tieout.step({'name': name}, 'snap') }}
            and greatest(added_step, removed_step) <= {{ tieout.step({'name': name}, 'records') }}
    {% endset %}
    {% if run_query(missed)[0][0] %}
        {{ exceptions.raise_compiler_error("snap_" ~ name ~ " has not taken in the latest records. Run: dbt build") }}
    {% endif %}
{% endmacro %}
