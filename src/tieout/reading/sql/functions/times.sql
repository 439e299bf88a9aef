-- ISO 8601. A bare try_cast would take 26-03-02 for the year 26 and drop an offset.
create or replace temp macro read_date(cell) as (
    case
        when cell like '0000%' then null
        when regexp_matches(cell, '^\d{4}-\d\d-\d\d([T ]00:00(:00(\.0+)?)?)?\z') then try_cast(cell as date)
        when regexp_matches(cell, '^[12]\d{7}\z') then try_strptime(cell, '%Y%m%d')::date
    end
);

-- The compact form as the extended one, without digits past the microsecond.
create or replace temp macro _extended(cell) as (
    regexp_replace(
        regexp_replace(
            regexp_replace(
                regexp_replace(upper(cell), '^([12]\d{3})(\d\d)(\d\d)(T|\z)', '\1-\2-\3\4'),
                'T(\d\d)(\d\d)(\d\d)', 'T\1:\2:\3'
            ),
            'T(\d\d)(\d\d)', 'T\1:\2'
        ),
        '[.,](\d{1,6})\d*', '.\1'
    )
);

create or replace temp macro _time_parts(cell) as (
    regexp_extract(
        _extended(cell),
        '^(\d{4}-\d\d-\d\d)(?:([T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)'
        || '( ?(?:Z|UTC|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?))?)?$',
        ['ymd', 'hms', 'shift', 'sign', 'hh', 'mm']
    )
);

create or replace temp macro _instant_of(parts, tz) as (
    list_transform(
        [try_cast(parts['ymd'] || parts['hms'] as timestamp)],
        lambda _clock: if(
            parts['shift'] = '',
            to_utc(_clock, tz),
            _clock
            - to_hours((parts['sign'] || '0' || parts['hh'])::integer)
            - to_minutes((parts['sign'] || '0' || parts['mm'])::integer)
        )
    )[1]
);

-- Only the last branch keeps a time within the calendar, so the quick ones leave it the first and last years.
create or replace temp macro read_timestamp(cell, tz) as (
    case
        when cell like '0000%' then null
        when regexp_matches(cell, '^[1-8]\d{3}-\d\d-\d\d([T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?\z')
            then to_utc(try_cast(cell as timestamp), tz)
        when
            regexp_matches(
                cell, '^[1-8]\d{3}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,6})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)\z'
            )
            then make_timestamp(epoch_us(try_cast(cell as timestamptz)))
        when cell is not null
            then list_transform([_time_parts(cell)], lambda _parts: in_calendar(_instant_of(_parts, tz)))[1]
    end
);
