{#- ISO 8601 dates and times, and the feed's zone. Nothing here reads the session's time zone. -#}
{% macro time_functions() %}
    create or replace macro {{ tieout.ops('to_local') }}(instant, zone) as
        if(zone = 'UTC', instant, timezone(zone, timezone('UTC', instant)));

    -- The first instant at which the clocks show `clock` or later. Left alone, ICU takes the second
    -- of a time that occurs twice, so the offset of the day before is tried first.
    create or replace macro {{ tieout.ops('first_instant') }}(clock, zone) as if(zone = 'UTC', clock, list_transform(
        [timezone('UTC', timezone(zone, clock - interval 1 day)) + interval 1 day],
        lambda early: if({{ tieout.ops('to_local') }}(early, zone) = clock, early, timezone('UTC', timezone(zone, clock)))
    )[1]);

    -- A time that the clocks skipped is null. A skipped midnight stands for the start of its day.
    create or replace macro {{ tieout.ops('to_utc') }}(clock, zone) as if(zone = 'UTC', clock, list_transform(
        [{{ tieout.ops('first_instant') }}(clock, zone)],
        lambda instant: case when clock = date_trunc('day', clock) or {{ tieout.ops('to_local') }}(instant, zone) = clock then instant end
    )[1]);

    create or replace macro {{ tieout.ops('read_date') }}(cell) as case
        when cell like '0000%' then null
        when regexp_full_match(cell, '\d{4}-\d\d-\d\d([T ]00:00(:00(\.0+)?)?)?') then try_cast(cell as date)
        when regexp_full_match(cell, '[12]\d{7}') then cast(try_strptime(cell, '%Y%m%d') as date)
    end;

    -- Compact ISO 8601 in the extended form, without zeros past the microsecond.
    create or replace macro {{ tieout.ops('_extended') }}(cell) as upper(cell)
        .regexp_replace('^([12]\d{3})(\d\d)(\d\d)(T|$)', '\1-\2-\3\4')
        .regexp_replace('T(\d\d)(\d\d)(\d\d)', 'T\1:\2:\3')
        .regexp_replace('T(\d\d)(\d\d)', 'T\1:\2')
        .regexp_replace('[.,](\d{1,6})0*', '.\1');

    create or replace macro {{ tieout.ops('read_timestamp') }}(cell, zone) as case
        when cell like '0000%' then null
        when regexp_full_match(cell, '\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?')
            then {{ tieout.ops('to_utc') }}(try_cast(cell as timestamp), zone)
        when regexp_full_match(cell, '\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,6})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)')
            then make_timestamp(epoch_us(try_cast(cell as timestamptz)))
        when cell is not null then list_transform(
            [regexp_extract(
                {{ tieout.ops('_extended') }}(cell),
                '^(\d{4}-\d\d-\d\d)(?:([T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)( ?(?:Z|UTC|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?))?)?$',
                ['day', 'clock', 'shift', 'sign', 'hours', 'minutes']
            )],
            lambda t: if(
                t.shift = '',
                {{ tieout.ops('to_utc') }}(try_cast(t.day || t.clock as timestamp), zone),
                try_cast(t.day || t.clock as timestamp)
                    - to_hours(cast(t.sign || '0' || t.hours as integer))
                    - to_minutes(cast(t.sign || '0' || t.minutes as integer))
            )
        )[1]
    end;

    -- What strptime made of a cell, unless it took a word such as `epoch`, or 26 for the year 26.
    create or replace macro {{ tieout.ops('if_plausible') }}(parsed, cell) as case
        when regexp_matches(cell, '\d') and (year(parsed) >= 1000 or contains(cell, strftime(parsed, '%Y'))) then parsed
    end;
{% endmacro %}
