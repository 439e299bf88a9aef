{% macro open_end() %}timestamp '9999-12-31 00:00:00'{% endmacro %}
{#- The wall clock as a literal: `now()` stands still for the length of a transaction. -#}
{% macro this_moment() %}timestamp '{{ modules.datetime.datetime.now(modules.pytz.utc).replace(tzinfo=none) }}'{% endmacro %}

{#- The business date on the feed's calendar. A placeholder for "never" can leave the years 1 to 9999 when it changes zone. -#}
{% macro business_day(feed, prefix='') %}
    {% set value = prefix ~ feed.business_date.sql if feed.business_date else 'null' %}
    {{ return('cast(' ~ value ~ ' as date)') if value == 'null' or feed.business_date.type == 'date' or feed.timezone == 'UTC' }}
    {% set day = 'cast(' ~ tieout.between_zones(value, 'UTC', feed.timezone) ~ ' as date)' %}
    {{ return('case when ' ~ value ~ ' is not null then least(greatest(' ~ day ~ ", date '0001-01-01'), date '9999-12-31') end") }}
{% endmacro %}

{#- The business date of `staged` as an instant. For a date that is its last one, just before the first of two midnights. -#}
{% macro as_of(feed) %}
    {% set value, zone = 'staged.' ~ feed.business_date.sql, feed.timezone %}
    {{ return(value) if feed.business_date.type != 'date' }}
    {% set day = 'cast(' ~ value ~ ' as timestamp(6))' %}
    {% set midnight = day ~ " + interval '1' day" %}
    {{ return(tieout.just_before(midnight)) if zone == 'UTC' }}
    {% set early = tieout.between_zones(day, zone, 'UTC') ~ " + interval '1' day" %}
    {{ return(tieout.just_before('case when ' ~ tieout.between_zones(early, 'UTC', zone) ~ ' = ' ~ midnight ~ ' then ' ~ early
        ~ ' else ' ~ tieout.between_zones(midnight, zone, 'UTC') ~ ' end')) }}
{% endmacro %}
