{#-
    records_<feed>: the evidence, kept for good. It takes in the records of each accepted delivery.
    A snapshot adds only what differs from the one before it, with a marker for each key it lacks.
-#}
{% macro records(name) -%}
{{ config(
    materialized='incremental',
    incremental_strategy='append',
    pre_hook="{{ tieout.before_records('" ~ name ~ "') }}",
    post_hook=[
        "{{ tieout.after_records('" ~ name ~ "') }}",
        {'sql': "{{ tieout.drop_outcomes('" ~ name ~ "') }}", 'transaction': false},
    ],
) }}
{%- set feed = tieout.feed(name) -%}
{%- set outcomes = tieout.staged_outcomes(name, tieout.input('outcomes_' ~ name)) -%}
-- depends_on: {{ tieout.input('judged_' ~ name) }}
-- depends_on: {{ ref('tieout', 'tieout_open_items').render() }}
with new_loads as (
    {{ tieout.loads(feed, 'records') }} and is_in_force and not was_in_force
)
{%- if feed.is_snapshots %},

expected_keys as (
    select distinct
        loads.load_id as _load_id, loads.delivery_id as _delivery_id, loads.retires as _retires,
        outcomes._key, {{ tieout.names(feed.key, 'outcomes.') }}
    from (select *, unnest(expected) as earlier_id from new_loads) as loads
    inner join {{ outcomes }} as outcomes on loads.earlier_id = outcomes._delivery_id
    where outcomes._key is not null
),

present_keys as (
    select loads.load_id as _load_id, outcomes._key
    from (select load_id, unnest(together) as member_id from new_loads) as loads
    inner join {{ outcomes }} as outcomes on loads.member_id = outcomes._delivery_id
)
{%- endif %}

select outcomes.*, new_loads.load_id as _load_id
from {{ outcomes }} as outcomes
inner join new_loads on outcomes._delivery_id = new_loads.delivery_id
{%- if feed.is_snapshots %}
anti join {{ outcomes }} as earlier
    on new_loads.repeats = earlier._delivery_id
    and outcomes._key = earlier._key
    and outcomes._outcome = earlier._outcome
    and earlier._outcome = 'loaded'
    {%- for column in feed.columns %}
    and outcomes.{{ column.sql }} is not distinct from earlier.{{ column.sql }}
    {%- endfor %}

union all by name

select
    {{ tieout.names(feed.key) }}, _key, _delivery_id, _load_id,
    false as _is_future,
    true as _is_deleted,
    true as _is_ranked,
    case when _retires then 'retired' else 'absent' end as _outcome
from expected_keys
anti join present_keys using (_load_id, _key)
{%- endif %}
{%- endmacro %}


{% macro before_records(name) %}
    {% if execute %}
        {% set feed = tieout.feed(name) %}
        {% set stages = tieout.progress(name) %}
        {% if 'judged' in stages and stages.judged.to_step != stages.landed.to_step %}
            {{ exceptions.raise_compiler_error("The latest deliveries have not been judged. Run: dbt build --select +" ~ model.name) }}
        {% elif not is_incremental() and 'landed' in stages and stages.landed.from_step != 0 %}
            {{ exceptions.raise_compiler_error(
                model.name ~ " can only be rebuilt from the archive. Run: dbt build --full-refresh --select landed_" ~ name ~ "+"
            ) }}
        {% endif %}
        {% do tieout.advance(feed, 'records', 'judged', is_new=not is_incremental()) %}
    {% endif %}
{% endmacro %}


{% macro after_records(name) %}
    {% if execute and tieout.has_work({'name': name}, 'records') %}
        {% set feed = tieout.feed(name) %}
        {{ tieout.compare_snapshots(feed) if feed.is_snapshots }}
    {% endif %}
{% endmacro %}
