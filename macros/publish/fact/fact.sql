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


{#-
    An upsert by key: dbt appends the new rows, and the hooks remove the old rows of the same keys.
    They must find those anyway, for the log and for keys that lose their row, so dbt's
    delete+insert would only search the table a second time.
-#}
{% macro fact_config(name, lookups) %}
    {{ config(
        materialized='tieout_table' if tieout.on_trino() else 'incremental',
        incremental_strategy='append',
        on_schema_change='ignore',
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
        {#- dbt lets no model unset this, and would then replace the table with one load, or keep its old types. -#}
        {% if should_full_refresh() != flags.FULL_REFRESH %}
            {{ exceptions.raise_compiler_error(
                "The project's `full_refresh` setting covers " ~ model.name ~ ", which was left as it was. A fact must follow "
                ~ "--full-refresh, and loses nothing by it. Keep that setting to your other models, and run the same command again."
            ) }}
        {% endif %}
        {% set intent = tieout.begin_writing(feed, 'published', 'records', tieout.is_new(this)) %}
        {% do tieout.insist_on_staged(feed, intent) %}
        {% for history, steps in tieout.lookup_steps(feed, intent).items() if intent.from_step > 0 and steps.from_step != steps.to_step %}
            {% do tieout.execute_sql(tieout.contest_moved_lookups(feed, history, steps.from_step)) %}
        {% endfor %}
        {% if tieout.fact_has_work(feed) %}
            {% do tieout.open_publish(feed, intent, tieout.replaced_facts(feed)) %}
        {% endif %}
        {% do tieout.execute_sql('delete from ' ~ this) if intent.from_step == 0 and is_incremental() %}
    {% endif %}
{% endmacro %}


{% macro after_fact(name) %}
    {% if execute %}
        {% set feed = tieout.feed(name) %}
        {% set intent = tieout.intent(feed, 'published') %}
        {% set rows = {'published': intent} %}
        {% for history, steps in tieout.lookup_steps(feed, intent).items() %}
            {% do rows.update({'lookup:' ~ history: steps}) %}
        {% endfor %}
        {% do tieout.close_publish(feed, intent) if tieout.fact_has_work(feed) %}
        {% do tieout.finish_publish(feed, rows) %}
        {% do tieout.close_findings(feed) %}
    {% endif %}
{% endmacro %}


{% macro fact_has_work(feed) %}
    {{ return(
        tieout.has_work(feed, 'published:next')
        or (feed.lookups and tieout.value_of('select count(*) from ' ~ tieout.contested(feed)))
    ) }}
{% endmacro %}


{#-
    The rows of the keys that this build decides anew. A key that is not contested has a record with
    a later updated_at or sequence, so its row is sure to change and its text need not be read.
-#}
{% macro replaced_facts(feed) -%}
    with loads as ({{ tieout.loads(feed, 'published:next') }}),

    uncontested as (
        select _key
        from ({{ tieout.arriving_records(feed, tieout.part('records', feed.name)) }})
        where _key not in (select _key from {{ tieout.contested(feed) }})
    )

    select {{ tieout.row_id() }} as _row, {{ tieout.logged_figures(feed) }}
    from {{ this }}
    where _key in ({{ tieout.small_side('select _key from ' ~ tieout.contested(feed)) }})
    union all
    select {{ tieout.row_id() }}, {{ tieout.logged_figures(feed, with_values=not (feed.updated_at or feed.sequence)) }}
    from {{ this }}
    where _key in ({{ tieout.small_side('select _key from uncontested') }})
{%- endmacro %}
