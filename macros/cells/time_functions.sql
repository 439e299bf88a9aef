{#- ISO 8601 dates and times, and the feed's zone. Nothing here reads the session's time zone. -#}
{% macro read_date(cell, define=false) -%}
    {% call(cell) tieout.stored('read_date', [cell], define) -%}
    case
        when {{ cell }} like '0000%' then null
        when {{ tieout.matches(cell, '^\\d{4}-\\d\\d-\\d\\d([T ]00:00(:00(\\.0+)?)?)?\\z') }}
            then try_cast({{ 'substr(' ~ cell ~ ', 1, 10)' if target.type == 'trino' else cell }} as date)
        when {{ tieout.matches(cell, '^[12]\\d{7}\\z') }}
            {%- if target.type == 'trino' %}
            then try_cast(regexp_replace({{ cell }}, '(....)(..)', '$1-$2-') as date)
            {%- else %}
            then cast(try_strptime({{ cell }}, '%Y%m%d') as date)
            {%- endif %}
    end
    {%- endcall %}
{%- endmacro %}


{% macro read_timestamp(cell, zone, define=false) -%}
    {% call(cell) tieout.stored('read_timestamp', [cell, zone], define) -%}
    {%- set day, clock = '\\d{4}-\\d\\d-\\d\\d', '[T ]\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,6})?)?' -%}
    {#- Only the last branch keeps a time within the calendar, so the quick ones leave it the first and last years. #}
    {%- set usual_day = '[1-8]\\d{3}-\\d\\d-\\d\\d' -%}
    {%- set shift = ' ?(?:Z|UTC|([+-])([01]\\d|2[0-3])(?::?([0-5]\\d))?)' -%}

    {#- Compact ISO 8601 in the extended form, without zeros past the microsecond. -#}
    {%- set text = namespace(extended='upper(' ~ cell ~ ')') -%}
    {%- for old, new in [
        ('^([12]\\d{3})(\\d\\d)(\\d\\d)(T|\\z)', '$1-$2-$3$4'),
        ('T(\\d\\d)(\\d\\d)(\\d\\d)', 'T$1:$2:$3'),
        ('T(\\d\\d)(\\d\\d)', 'T$1:$2'),
        ('[.,](\\d{1,6})0*', '.$1'),
    ] -%}
        {%- set new = new if target.type == 'trino' else new | replace('$', '\\') -%}
        {%- set text.extended = 'regexp_replace(' ~ text.extended ~ ', ' ~ tieout.pattern(old) ~ ", '" ~ new ~ "')" -%}
    {%- endfor -%}

    case
        when {{ cell }} like '0000%' then null
        when {{ tieout.matches(cell, '^' ~ usual_day ~ '(' ~ clock ~ ')?\\z') }} then {{ tieout.to_utc(tieout.clock_of(cell), zone) }}
        {%- if target.type != 'trino' %}
        when {{ tieout.matches(cell, '^' ~ usual_day ~ '[T ]\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?(Z|[+-]([01]\\d|2[0-3]):[0-5]\\d)\\z') }}
            then make_timestamp(epoch_us(try_cast({{ cell }} as timestamptz)))
        {%- endif %}
        when {{ cell }} is not null then
            {% call(t) tieout.with_groups(text.extended, '(' ~ day ~ ')(?:(' ~ clock ~ ')(' ~ shift ~ ')?)?', ['day', 'clock', 'shift', 'sign', 'hours', 'minutes']) -%}
            {% set instant %}{% call tieout.let('_clock', tieout.clock_of(t.day ~ ' || ' ~ t.clock)) -%}
                if(
                    {{ t.shift }} = '',
                    {{ tieout.to_utc('_clock', zone) }},
                    _clock - interval '1' hour * cast({{ t.sign }} || '0' || {{ t.hours }} as integer)
                        - interval '1' minute * cast({{ t.sign }} || '0' || {{ t.minutes }} as integer)
                )
            {%- endcall %}{% endset -%}
            {{ tieout.in_calendar(instant) }}
            {%- endcall %}
    end
    {%- endcall %}
{%- endmacro %}


{#- A day and time in the extended form, or null if there is none such. 24:00 ends its day. -#}
{% macro clock_of(text) -%}
    {%- if target.type == 'trino' -%}
        coalesce(
            try_cast(replace({{ text }}, 'T', ' ') as timestamp(6)),
            try_cast(regexp_extract({{ text }}, '^(.{10}).24:00[:.0]*\z', 1) as timestamp(6)) + interval '1' day
        )
    {%- else -%}
        try_cast({{ text }} as timestamp)
    {%- endif -%}
{%- endmacro %}


{#- The nearest time of the years 1 to 9999. A placeholder for "never" or "always" can leave them when it changes zone. -#}
{% macro in_calendar(time) -%}
    {%- set first, last = "timestamp '0001-01-01 00:00:00.000000'", "timestamp '9999-12-31 23:59:59.999999'" -%}
    {% call tieout.let('_time', time) -%}
        case when _time < {{ first }} then {{ first }} when _time > {{ last }} then {{ last }} else _time end
    {%- endcall %}
{%- endmacro %}


{#- The date that a zone's calendars show at an instant. -#}
{% macro local_day(instant, zone) -%}
    cast({{ instant if zone == "'UTC'" else tieout.in_calendar(tieout.to_local(instant, zone)) }} as date)
{%- endmacro %}


{#- What the clocks of one zone show when those of another show `clock`. -#}
{% macro between_zones(clock, source, destination) -%}
    {%- if target.type == 'trino' -%}
        cast(at_timezone(with_timezone({{ clock }}, {{ source }}), {{ destination }}) as timestamp(6))
    {%- else -%}
        timezone({{ destination }}, timezone({{ source }}, {{ clock }}))
    {%- endif -%}
{%- endmacro %}


{% macro to_local(instant, zone, define=false) -%}
    {%- if zone == "'UTC'" %}{{ return(instant) }}{% endif -%}
    {%- set local = tieout.between_zones(instant, "'UTC'", zone) -%}
    {%- if target.type == 'trino' %}{{ return(local) }}{% endif -%}
    {% call(instant) tieout.stored('to_local', [instant, zone], define) -%}
        if({{ zone }} = 'UTC', {{ instant }}, {{ local }})
    {%- endcall %}
{%- endmacro %}


{#-
    The first instant at which the clocks show `clock` or later. Left alone, an engine may take the
    second of a time that occurs twice, so the offset of the day before is tried first.
-#}
{% macro first_instant(clock, zone, define=false) -%}
    {%- if zone == "'UTC'" %}{{ return(clock) }}{% endif -%}
    {% call(clock) tieout.stored('first_instant', [clock, zone], define) -%}
    if({{ zone }} = 'UTC', {{ clock }},
        {% call tieout.let('_early', tieout.between_zones(clock ~ " - interval '1' day", zone, "'UTC'") ~ " + interval '1' day") -%}
            if({{ tieout.to_local('_early', zone) }} = {{ clock }}, _early, {{ tieout.between_zones(clock, zone, "'UTC'") }})
        {%- endcall %}
    )
    {%- endcall %}
{%- endmacro %}


{#- A time that the clocks skipped is null. A skipped midnight stands for the start of its day. -#}
{% macro to_utc(clock, zone, define=false) -%}
    {%- if zone == "'UTC'" %}{{ return(clock) }}{% endif -%}
    {% call(clock) tieout.stored('to_utc', [clock, zone], define) -%}
    if({{ zone }} = 'UTC', {{ clock }},
        {% call tieout.let('_instant', tieout.first_instant(clock, zone)) -%}
            case when {{ clock }} = date_trunc('day', {{ clock }}) or {{ tieout.to_local('_instant', zone) }} = {{ clock }} then _instant end
        {%- endcall %}
    )
    {%- endcall %}
{%- endmacro %}
