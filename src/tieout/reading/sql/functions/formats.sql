-- For the formats of a date or timestamp column.

-- What strptime made of a cell, unless it took a word such as `epoch`, or 26 for the year 26.
create or replace temp macro if_plausible(parsed, cell) as (
    list_transform(
        [parsed],
        lambda _time: case
            when
                year(_time) > 0
                and regexp_matches(cell, '\d')
                and (year(_time) >= 1000 or strpos(cell, lpad(year(_time)::varchar, 4, '0')) > 0)
                then _time
        end
    )[1]
);

-- A time whose year had two digits, moved to within so many years from the first.
create or replace temp macro in_century(parsed, first_year, most) as (
    list_transform(
        [parsed],
        lambda _time: case
            when
                (year(_time) + 10000 - first_year) % 100 < most
                -- Only in the year 00 does it matter to a leap day which century it is.
                and not (strftime(_time, '%y%m%d') = '000229' and (first_year + 99) // 100 % 4 > 0)
                then _time + to_years(
                    ((year(_time) + 10000 - first_year) % 100 + first_year - year(_time))::integer
                )
        end
    )[1]
);

create or replace temp macro read_offset(named) as (
    case
        when upper(named) in ('Z', 'UTC', 'GMT') then interval 0 second
        when regexp_matches(named, '^(UTC|GMT)?[+-]([01]\d|2[0-3])(:?[0-5]\d)?\z')
            then to_minutes(
                if(contains(named, '-'), -1, 1) * (
                    60 * regexp_extract(named, '\d\d')::integer
                    + ('0' || regexp_extract(named, '\d\d:?(\d\d)', 1))::integer
                )
            )
    end
);

-- An abbreviation that has stood for several offsets means the one in force, or else the latest.
create or replace temp macro at_zone(parsed, named, tz, known) as (
    list_transform(
        [parsed],
        lambda _clock: in_calendar(coalesce(
            _clock - read_offset(named),
            if(named = tz, to_utc(_clock, tz), null),
            list_filter(
                list_transform(
                    known, lambda _k: if(_k.short = upper(named), _clock - to_seconds(_k.shift), null)
                ),
                lambda _instant: to_local(_instant, tz) = _clock
            )[1],
            _clock - to_seconds(list_filter(known, lambda _k: _k.short = upper(named))[1].shift)
        ))
    )[1]
);

create or replace temp macro _within_calendar(microseconds) as (
    list_transform(
        [microseconds],
        lambda _count: case
            when _count between -62135596800000000 and 253402300799999999 then make_timestamp(_count::bigint)
        end
    )[1]
);

-- `number` is what read_number gave, here and below.
create or replace temp macro read_epoch(number, microseconds) as (
    _within_calendar(try(floor(number::decimal(38, 14) * microseconds)))
);

create or replace temp macro read_days(number, day_zero, first_day) as (
    _within_calendar(try(
        if(number::decimal(28, 18) >= first_day, round(number::decimal(28, 18) * 86400000), null)::bigint
        * 1000 + epoch_us(day_zero)
    ))
);
