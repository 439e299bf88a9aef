{#- Joins `staged` to the version in force at its business date, and to the key's first version. -#}
{% macro join_as_of(feed, history, dimension) -%}
    {%- if execute -%}
    {%- set key = tieout.lookup_key(feed, history) -%}
    left join {{ dimension }} as {{ history }}_version
        on {{ key }} = {{ history }}_version._key
        and {{ tieout.as_of(feed) }} >= {{ history }}_version.effective_from
        and {{ tieout.as_of(feed) }} < {{ history }}_version.effective_to
    left join {{ dimension }} as {{ history }}_first
        on {{ key }} = {{ history }}_first._key
        and {{ history }}_first.version_number = 1
    {%- endif -%}
{%- endmacro %}


{% macro version_key(history) -%}
    coalesce({{ history }}_version.{{ history }}_key, {{ tieout.unknown_member() }})
{%- endmacro %}


{% macro version_match(history) -%}
    case
        when {{ history }}_version._key is not null then 'matched'
        when {{ history }}_first._key is not null then 'no_version'
        else 'unknown_key'
    end
{%- endmacro %}


{% macro unknown_member() -%}
    cast('00000000-0000-0000-0000-000000000000' as uuid)
{%- endmacro %}


{#- The history feed's key, made from the fact's columns and folded as that feed folds it. -#}
{% macro lookup_key(feed, history) -%}
    {%- set target = tieout.feed(history) -%}
    {%- set values = [] -%}
    {%- for column in feed.lookups[history] -%}
        {%- do values.append(tieout.folded('staged.' ~ column.sql, target.key[loop.index0].fold)) -%}
    {%- endfor -%}
    {{ tieout.key_of(target, values) }}
{%- endmacro %}


{#- The business date as an instant. For a date, that is the last instant of the day. -#}
{% macro as_of(feed) -%}
    {%- if feed.business_date.type == 'date' -%}
        {{ tieout.day_end(feed, 'staged.' ~ feed.business_date.sql) }}
    {%- else -%}
        staged.{{ feed.business_date.sql }}
    {%- endif -%}
{%- endmacro %}


{#- By history feed, the steps of its dimension that the fact has yet to follow. -#}
{% macro lookup_steps(feed, intent) %}
    {% set steps = {} %}
    {% set own = tieout.progress(feed) if feed.lookups else {} %}
    {% for history in feed.lookups %}
        {% set source = tieout.feed(history) %}
        {% do steps.update({history: tieout.catch_up(
            feed, own.get('lookup:' ~ history), tieout.progress(source).get('published'), intent.from_step == 0, source_feed=source
        )}) %}
    {% endfor %}
    {{ return(steps) }}
{% endmacro %}


{#- Facts that the history since `from_step` points elsewhere. They are published again, like any replayed key. -#}
{% macro contest_moved_lookups(feed, history, from_step) %}
    insert into {{ tieout.contested(feed) }}
    with loads as ({{ tieout.loads(feed, 'published:next') }}),

    changed as (
        {{ tieout.touched_since(tieout.part('snap', history), from_step) }}
    ),

    staged as (
        select staged.*
        from {{ this }} as staged
        {% if from_step > 0 %}
        inner join changed on {{ tieout.lookup_key(feed, history) }} = changed._key
        where {{ tieout.as_of(feed) }} >= changed._since or {{ history }}_match <> 'matched'
        {% endif %}
    )

    select staged._key, true, true
    from staged
    {{ tieout.join_as_of(feed, history, tieout.part('dim', history)) }}
    where (staged.{{ history }}_key <> {{ tieout.version_key(history) }} or staged.{{ history }}_match <> {{ tieout.version_match(history) }})
        and staged._key not in (select _key from {{ tieout.contested(feed) }})
        and staged._key not in (select _key from ({{ tieout.arriving_records(feed, tieout.part('records', feed.name)) }}))
{% endmacro %}
