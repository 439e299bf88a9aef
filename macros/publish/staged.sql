{#- stg_<feed>: the clean, deduplicated records that this build publishes. -#}
{% macro staged(name) -%}
{%- set feed = tieout.staged_config(name) -%}
with {{ tieout.candidate_steps(feed, tieout.input('records_' ~ name)) }},
{% if feed.is_history %}
{{ tieout.staged_versions(feed) }}
{%- else %}
deciding as (
    {{ tieout.deciding(feed, tieout.contested(feed)) }}
)

select {{ tieout.names(feed.columns) }}, _delivery_id, _file_name, _line, _key
from deciding
where {{ tieout.is_clean() }}
{%- endif %}
{%- endmacro %}


{% macro staged_config(name) %}
    {{ config(materialized='tieout_view', pre_hook="{{ tieout.before_staged('" ~ name ~ "') }}") }}
    {{ return(tieout.feed(name)) }}
{% endmacro %}


{#- The stage whose pending work stg_<feed> shows. -#}
{% macro staged_for(feed) -%}
    {{ 'snap' if feed.is_history else 'published' }}
{%- endmacro %}


{#- Begin that stage now, so that the view is right for any model or test that reads it first. -#}
{% macro before_staged(name) %}
    {% if execute %}
        {% set feed = tieout.feed(name) %}
        {% set table = tieout.part('snap' if feed.is_history else 'fct', name) %}
        {% set is_new = table is none or (not load_relation(table) if feed.is_history else tieout.is_new(table)) %}
        {% do tieout.stage_keys(feed, tieout.begin_stage(feed, tieout.staged_for(feed), 'records', is_new, adapts=true)) %}
    {% endif %}
{% endmacro %}


{% macro stage_keys(feed, intent) %}
    {% set stage = tieout.staged_for(feed) ~ ':next' %}
    {% do tieout.make_lasting(tieout.contested(feed), tieout.contested_keys(feed, stage)) %}
    {% if tieout.stored_evidence(feed) %}
        {% do tieout.make_lasting(
            tieout.stored_evidence(feed),
            'with loads as (' ~ tieout.loads(feed, stage) ~ ')\n' ~ tieout.evidence(feed, tieout.part('records', feed.name))
        ) %}
    {% endif %}
    {% do tieout.write_progress(feed, {'staged': intent}) %}
{% endmacro %}


{#- For the model that reads the view, and that may have been selected without it. -#}
{% macro insist_on_staged(feed, intent) %}
    {% set staged = tieout.progress(feed).get('staged') %}
    {% if not staged %}
        {{ exceptions.raise_compiler_error(
            "stg_" ~ feed.name ~ " has not run. Run: " ~ tieout.build_command() ~ " --select +" ~ model.name
        ) }}
    {% endif %}
    {% do tieout.stage_keys(feed, intent) if staged != intent %}
{% endmacro %}
