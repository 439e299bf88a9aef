{#-
    records_<feed>: the evidence, kept for good. It takes in the records of each accepted delivery.
    A snapshot adds only what differs from the one before it, with a marker for each key it lacks.
-#}
{% macro records(name) -%}
{{ config(
    materialized='tieout_table',
    pre_hook="{{ tieout.before_records('" ~ name ~ "') }}",
    post_hook=[
        "{{ tieout.after_records('" ~ name ~ "') }}",
        tieout.after_commit("drop table if exists {{ tieout.outcomes_copy('" ~ name ~ "') }}"),
    ],
) }}
{%- set feed = tieout.feed(name) -%}
{%- set outcomes = tieout.staged_outcomes(name, tieout.input('outcomes_' ~ name)) -%}
-- depends_on: {{ tieout.input('judged_' ~ name) }}
-- depends_on: {{ ref('tieout', 'tieout_open_items').render() }}
with new_loads as (
    {{ tieout.new_loads(feed, 'records:next') }}
)
{%- if feed.is_snapshots %},

-- The loaded records of the snapshot before. Only those vouch for their copies.
earlier as (
    select outcomes.*, loads.load_id as _load_id
    from {{ outcomes }} as outcomes
    inner join new_loads as loads on outcomes._delivery_id = loads.repeats
    where outcomes._outcome = 'loaded'
),

expected_keys as (
    select distinct
        loads.load_id as _load_id, loads.delivery_id as _delivery_id, loads.retires as _retires,
        outcomes._key, {{ tieout.names(feed.key, 'outcomes.') }}
    from new_loads as loads
    cross join unnest(loads.expected) as members (delivery_id)
    inner join {{ outcomes }} as outcomes on members.delivery_id = outcomes._delivery_id
    where outcomes._key is not null
),

present_keys as (
    select loads.load_id as _load_id, outcomes._key
    from new_loads as loads
    cross join unnest(loads.together) as members (delivery_id)
    inner join {{ outcomes }} as outcomes on members.delivery_id = outcomes._delivery_id
)
{%- endif %}

select outcomes.*, new_loads.load_id as _load_id
from {{ outcomes }} as outcomes
inner join new_loads on outcomes._delivery_id = new_loads.delivery_id
{%- if feed.is_snapshots %}
left join earlier
    on new_loads.load_id = earlier._load_id
    and outcomes._key = earlier._key
    and outcomes._outcome = earlier._outcome
    {%- for column in feed.columns %}
    and outcomes.{{ column.sql }} is not distinct from earlier.{{ column.sql }}
    {%- endfor %}
where earlier._key is null

union all

select
    {% for column in feed.columns %}{{ 'lacked.' ~ column.sql if column in feed.key else 'null' }}, {% endfor %}
    lacked._delivery_id, null as _file_name, null as _line, lacked._key, null as _updated_at, null as _sequence,
    false as _is_future, true as _is_deleted, null as _tie, true as _is_ranked,
    null as _reasons, null as _malformed, null as _cells, null as _hint,
    case when lacked._retires then 'retired' else 'absent' end as _outcome,
    lacked._load_id
from expected_keys as lacked
left join present_keys on lacked._load_id = present_keys._load_id and lacked._key = present_keys._key
where present_keys._key is null
{%- endif %}
{%- endmacro %}


{% macro before_records(name) %}
    {% if execute %}
        {% set feed = tieout.feed(name) %}
        {% set stages = tieout.progress(feed) %}
        {% if 'judged' in stages and stages.judged.to_step != stages.landed.to_step %}
            {{ exceptions.raise_compiler_error(
                "The latest deliveries have not been judged. Run: " ~ tieout.build_command() ~ " --select +" ~ model.name
            ) }}
        {% elif tieout.is_new(this) and 'landed' in stages and stages.landed.from_step != 0 %}
            {{ exceptions.raise_compiler_error(
                model.name ~ " can only be rebuilt from the archive. Run: " ~ tieout.build_command() ~ " --full-refresh --select landed_" ~ name ~ "+"
            ) }}
        {% endif %}
        {% do tieout.begin_writing(feed, 'records', 'judged', tieout.is_new(this)) %}
    {% endif %}
{% endmacro %}


{% macro after_records(name) %}
    {% if execute %}
        {% set feed = tieout.feed(name) %}
        {% set row = tieout.intent(feed, 'records') %}
        {% if feed.is_snapshots and tieout.has_work(feed, 'records:next') %}
            {% do tieout.execute_sql(tieout.compare_snapshots(feed, row.to_step)) %}
        {% endif %}
        {% do tieout.write_progress(feed, {'records': row}) %}
    {% endif %}
{% endmacro %}
