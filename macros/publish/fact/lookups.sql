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
        {%- set fold = target.key[loop.index0].fold -%}
        {%- do values.append(fold ~ '(staged.' ~ column.sql ~ ')' if fold else 'staged.' ~ column.sql) -%}
    {%- endfor -%}
    {{ tieout.key_of(target, values) }}
{%- endmacro %}


{#- The business date as an instant. For a date, that is the last instant of the day. -#}
{% macro as_of(feed) -%}
    {%- if feed.business_date.type == 'date' -%}
        {{ tieout.ops('first_instant') }}(staged.{{ feed.business_date.sql }} + interval 1 day, {{ tieout.literal(feed.timezone) }}) - interval 1 microsecond
    {%- else -%}
        staged.{{ feed.business_date.sql }}
    {%- endif -%}
{%- endmacro %}


{#- Point facts that this build does not replace at the history that has arrived since they were loaded. -#}
{% macro resolve_again(feed, history, is_fresh) %}
    {% set stage = 'lookup:' ~ history %}
    {% set progress = tieout.advance(feed, stage, 'published', is_new=is_fresh, upstream=tieout.feed(history)) %}
    {% if not is_fresh and progress.from_step != progress.to_step %}
        {% call statement('resolve_again') %}
            create or replace temp table tieout_moved as
            with changed as (
                select _key, min(_version_time) as _since
                from {{ tieout.part('snap', history) }}
                where _step > {{ progress.from_step }}
                group by _key
            ),

            staged as (
                select staged.rowid as _row, staged.*
                from {{ this }} as staged
                {% if progress.from_step > 0 %}
                inner join changed on {{ tieout.lookup_key(feed, history) }} = changed._key
                where {{ tieout.as_of(feed) }} >= changed._since or {{ history }}_match <> 'matched'
                {% endif %}
            )

            select _row, {{ tieout.version_key(history) }} as _version, {{ tieout.version_match(history) }} as _match
            from staged
            {{ tieout.join_as_of(feed, history, tieout.part('dim', history)) }}
            where (staged.{{ history }}_key <> _version or staged.{{ history }}_match <> _match)
                and _row not in (select _row from tieout_before);

            update {{ this }} as fact
            set {{ history }}_key = moved._version, {{ history }}_match = moved._match
            from tieout_moved as moved
            where fact.rowid = moved._row;

            insert into tieout_resolved select _row from tieout_moved;
        {% endcall %}
    {% endif %}
{% endmacro %}
