-- An instant is a timestamp in UTC, and a clock is one in the feed's zone.
-- Nothing here reads the session's time zone.

-- The nearest time of the years 1 to 9999, which a placeholder for "never" can leave when it changes zone.
create or replace temp macro in_calendar(moment) as (
    list_transform(
        [moment],
        lambda _time: case
            when _time < timestamp '0001-01-01' then timestamp '0001-01-01'
            when _time > timestamp '9999-12-31 23:59:59.999999' then timestamp '9999-12-31 23:59:59.999999'
            else _time
        end
    )[1]
);

create or replace temp macro to_local(instant, tz) as (
    if(tz = 'UTC', instant, timezone(tz, timezone('UTC', instant)))
);

-- The date that the zone's calendars show at an instant.
create or replace temp macro local_day(instant, tz) as (
    if(tz = 'UTC', instant, in_calendar(to_local(instant, tz)))::date
);

-- The first instant at which the clocks show `clock` or later. Left alone, DuckDB takes the second of a
-- time that occurs twice, so the offset of the day before is tried first.
create or replace temp macro first_instant(clock, tz) as (
    if(
        tz = 'UTC',
        clock,
        list_transform(
            [timezone('UTC', timezone(tz, clock - interval 1 day)) + interval 1 day],
            lambda _early: if(to_local(_early, tz) = clock, _early, timezone('UTC', timezone(tz, clock)))
        )[1]
    )
);

-- A time that the clocks skipped is null. A skipped midnight stands for the start of its day.
create or replace temp macro to_utc(clock, tz) as (
    if(
        tz = 'UTC',
        clock,
        list_transform(
            [first_instant(clock, tz)],
            lambda _instant: if(
                clock = date_trunc('day', clock) or to_local(_instant, tz) = clock, _instant, null
            )
        )[1]
    )
);
