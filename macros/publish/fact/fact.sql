{#- fct_<feed>: one row per live key. `lookups` repeats the declaration, as dbt needs it while parsing. -#}
{% macro fact(name, lookups=[]) -%}
{%- set feed = tieout.fact_config(name, lookups) -%}
with staged as (
    select * from {{ tieout.input('stg_' ~ name) }}
)

select
    {{ tieout.names(feed.columns, 'staged.') }},
    {%- for history in lookups %}
    {{ tieout.version_key(history) }} as {{ history }}_key,
    {{ tieout.version_match(history) }} as {{ history }}_match,
    {%- endfor %}
    staged._delivery_id, staged._file_name, staged._line, staged._key
from staged
{%- for history in lookups %}
{{ tieout.join_as_of(feed, history, tieout.input('dim_' ~ history)) }}
{%- endfor %}
{%- endmacro %}


{% macro fact_config(name, lookups) %}
    {{ config(
        materialized='incremental',
        incremental_strategy='delete+insert',
        unique_key='_key',
        pre_hook="{{ tieout.before_fact('" ~ name ~ "') }}",
        post_hook="{{ tieout.after_fact('" ~ name ~ "') }}",
    ) }}
    {% set feed = tieout.feed(name) %}
    {% if execute and feed.lookups | sort != lookups | sort %}
        {{ exceptions.raise_compiler_error(
            model.original_file_path ~ " names the lookups " ~ lookups ~ ", but the declaration has "
            ~ feed.lookups | list ~ ". Delete that file and run: tieout init"
        ) }}
    {% endif %}
    {{ return(feed) }}
{% endmacro %}


{% macro before_fact(name) %}
    {% if execute %}
        {% set feed = tieout.feed(name) %}
        {% set progress = tieout.advance(feed, 'published', 'records', is_new=not is_incremental()) %}
        {% do tieout.execute_sql(tieout.open_publish(feed, progress, tieout.touched_facts(feed))) %}
        {% for history in feed.lookups %}
            {% do tieout.resolve_again(feed, history, is_fresh=progress.from_step == 0) %}
        {% endfor %}
    {% endif %}
{% endmacro %}


{% macro after_fact(name) %}
    {% if execute %}
        {% set feed = tieout.feed(name) %}
        {% if tieout.has_work(feed, 'published') or run_query('select count(*) from tieout_resolved')[0][0] %}
            {% set is_whole = tieout.checks_whole(feed) %}
            {{ tieout.close_publish(feed, tieout.fact_figures(feed), is_whole) }}
            {{ tieout.fact_gates(feed, is_whole) }}
            {{ tieout.fact_findings(feed) }}
        {% endif %}
        {{ tieout.close_findings(feed) }}
    {% endif %}
{% endmacro %}


{#- What the publish log compares of a row. The hash only counts changes and is never stored. -#}
{% macro fact_figures(feed, with_values=true) -%}
    _key as _id,
    {%- for total in feed.totals %} {{ total.sql }},{% endfor %}
    {% if with_values -%}
    hash({{ tieout.hashed(feed.columns) }}{% for history in feed.lookups %}, {{ history }}_key{% endfor %})
    {%- else -%}
    cast(null as ubigint)
    {%- endif %} as _values
{%- endmacro %}


{#-
    The rows of the keys that this build decides anew. A key that is not replayed has a record with
    a later updated_at or sequence, so its row is sure to change and its text need not be read.
-#}
{% macro touched_facts(feed) -%}
    {%- set records = tieout.part('records', feed.name) -%}
    with loads as ({{ tieout.loads(feed, 'published') }}),

    replayed as materialized ({{ tieout.replayed_keys(feed, records, 'loads') }})

    select rowid as _row, {{ tieout.fact_figures(feed, with_values=not (feed.updated_at or feed.sequence)) }}
    from {{ this }}
    where _key in ({{ tieout.small_side(tieout.arriving_keys(feed, records, 'loads') ~ ' and _key not in (select _key from replayed where _key is not null)') }})
    union all
    select rowid, {{ tieout.fact_figures(feed) }}
    from {{ this }}
    where _key in ({{ tieout.small_side('select _key from replayed') }})
{%- endmacro %}
