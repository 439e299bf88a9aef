{#- outcomes_<feed>: the records of this build's deliveries, typed, each with exactly one outcome. -#}
{% macro outcomes(name) -%}
{%- set feed = tieout.outcomes_config(name) -%}
with landed as (
    {{ tieout.records_in_play(feed, tieout.input('landed_' ~ name)) }}
),

parsed as (
    {{ tieout.parse_cells(feed) }}
),

checked as {{ tieout.materialized() }} (
    {{ tieout.apply_rules(feed, 'parsed') }}
),

ranked as (
    {{ tieout.rank_rivals(feed, 'checked') }}
)

select
    {{ tieout.record_columns(feed) }},
    {{ tieout.outcome() }} as _outcome
from checked
left join ranked using (_delivery_id, _file_name, _line)
{%- endmacro %}


{% macro outcomes_config(name) %}
    {{ config(
        materialized='tieout_view',
        pre_hook="{{ tieout.before_outcomes('" ~ name ~ "') }}",
        post_hook=tieout.after_commit("{{ tieout.after_outcomes('" ~ name ~ "') }}"),
    ) }}
    {{ return(tieout.feed(name)) }}
{% endmacro %}


{#- The first line that applies decides. -#}
{% macro outcome() -%}
    case
        when _unranked is not null then 'rejected'
        when _is_copy then 'duplicate'
        when _is_outranked then 'superseded'
        when _exclusion is not null then 'excluded'
        when _faults is not null then 'rejected'
        when _is_future then 'held'
        else 'loaded'
    end
{%- endmacro %}


{#- What is kept of a record. A rejected one keeps its text and all of its reasons. -#}
{% macro record_columns(feed) -%}
    {{ tieout.names(feed.columns) }},
    _delivery_id, _file_name, _line, _key, _updated_at, _sequence, _is_future, _is_deleted, _tie,
    _unranked is null as _is_ranked,
    case {{ tieout.outcome() }}
        when 'excluded' then _exclusion
        when 'rejected' then concat_ws(',', _unranked, nullif(trim(replace(',' || _faults || ',', ',' || coalesce(_unranked, '') || ',', ','), ','), ''))
    end as _reasons,
    _malformed,
    {%- set texts = [] %}
    {%- for column in feed.columns %}{% do texts.append(tieout.text_of(column)) %}{% endfor %}
    case when coalesce(_unranked, _faults) is not null then {{ tieout.json_list(texts) }} end as _cells,
    case when coalesce(_unranked, _faults) is not null then {{ tieout.hint(feed) }} end as _hint
{%- endmacro %}


{% macro before_outcomes(name) %}
    {% if execute %}
        {% set feed = tieout.feed(name) %}
        {% do tieout.insist_on_lock() %}
        {% do tieout.make_lasting(tieout.in_play(feed), tieout.keys_in_play(feed)) if feed.is_snapshots %}
    {% endif %}
{% endmacro %}


{#- Work the view out once, and count it. Nothing goes further unless the counts tie to the files. -#}
{% macro after_outcomes(name) %}
    {% if execute %}
        {% set feed = tieout.feed(name) %}
        {% set stages = tieout.progress(feed) %}
        {% set row = tieout.catch_up(feed, stages.get('outcomes'), stages.get('landed'), is_new=false, adapts=true) %}
        {% set step = tieout.value_of("select max(step) from " ~ tieout.ops('_work') ~ " where feed = '" ~ name ~ "'") %}
        {% if step and step != row.to_step %}
            {{ exceptions.raise_compiler_error("landed_" ~ name ~ " did not finish. Run: " ~ tieout.build_command() ~ " --select +" ~ model.name) }}
        {% elif step %}
            {% do run_query(tieout.copy_outcomes(name)) %}
            {% do tieout.tally(feed, row.to_step) %}
            {% do tieout.gate('records_accounted_for', tieout.unaccounted_work(feed)) %}
        {% endif %}
        {% do tieout.write_progress(feed, {'outcomes': row}) %}
        {% do adapter.commit() if not tieout.on_trino() %}
    {% endif %}
{% endmacro %}
