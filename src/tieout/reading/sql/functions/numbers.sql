-- A bare try_cast would round 12.345, read 1_000 and accept `infinity`, so the text is checked first.
-- Here and in the other files, list_transform over one item names a value that is worked out once.

-- The digits, with a decimal point after `place` of them. DuckDB's casts do not read an exponent exactly.
create or replace temp macro _with_point(digits, place) as (
    case
        when place <= 0 then '0.' || repeat('0', -place) || digits
        when place >= length(digits) then rpad(digits, place::integer, '0')
        else left(digits, place) || '.' || substr(digits, place + 1)
    end
);

-- Null for a sign that the feed does not know, and for two.
create or replace temp macro _sign_of(signs, negative) as (
    case
        when signs in ('', '+') then ''
        when signs in ('-', '()') then '-'
        when signs in ('CR', 'DR') and negative <> '' then if(signs = negative, '-', '')
    end
);

create or replace temp macro _unsigned(digits, place, places) as (
    case
        when digits = '' then '0'
        when length(digits) - place <= places then _with_point(digits, place)
    end
);

-- Other spaces, apostrophes and dashes as the plain ones.
create or replace temp macro _plain(cell) as (
    translate(cell, {{ lookalikes | literal }}, {{ standing_for | literal }})
);

-- A part that is not there is '', as all are if the text is no number.
create or replace temp macro _number_parts(cell, mark, symbol) as (
    regexp_extract(
        _plain(cell),
        '^([(+-]?) *(' || regexp_escape(_plain(symbol)) || ')? *([(+-]?) *('
        || '\d+|[1-9]\d{0,2}(?:(?: \d{3})+|(?:''\d{3})+|'
        || if(mark = '.', '(?:,\d{3})+)|[1-9]\d?(?:,\d\d)+,\d{3}', '(?:\.\d{3})+)')
        || ')?(?:[' || mark || '](\d*))?(?:[eE]([+-]?\d{1,3}))?'
        || ' *([)+-]|[CcDd][Rr]\.?)? *(' || regexp_escape(_plain(symbol)) || ')? *([)+-]|[CcDd][Rr]\.?)?$',
        ['s1', 'prefix', 's2', 'whole', 'fraction', 'exponent', 's3', 'suffix', 's4']
    )
);

create or replace temp macro _fraction(places, mark) as (
    if(places > 0, '(?:[' || mark || ']\d{1,' || least(places, 38)::varchar || '})?', '')
);

create or replace temp macro _dressed_number(cell, places, mark, symbol, negative) as (
    list_transform(
        [_number_parts(cell, mark, symbol)],
        lambda _n: case
            when _n.whole || _n.fraction = '' or length(cell) > 100 then null
            when _n.prefix <> '' and _n.suffix <> '' then null
            else _sign_of(rtrim(upper(_n.s1 || _n.s2 || _n.s3 || _n.s4), '.'), negative) || _unsigned(
                rtrim(translate(_n.whole, '., ''', '') || _n.fraction, '0'),
                length(translate(_n.whole, '., ''', '')) + if(_n.exponent = '', 0, _n.exponent::integer),
                places
            )
        end
    )[1]
);

-- The commonest of those forms, which this reads far faster: grouping, and the symbol on one side.
create or replace temp macro _grouped(places, mark) as (
    '(?:\d{1,38}|[1-9]\d{0,2}(?:' || if(mark = '.', ',', '\.') || '\d{3}){1,12})' || _fraction(places, mark)
);

create or replace temp macro _is_usual(cell, digits, symbol) as (
    regexp_matches(
        cell, '^-?(?:' || symbol || ' ?' || digits || '|' || digits || '(?: ?' || symbol || ')?)\z'
    )
);

-- The number in a form that casts exactly, or null if it is no number or needs more decimal places.
-- docs/reading.md lists the forms that senders write.
create or replace temp macro read_number(cell, places, mark, symbol, negative) as (
    case
        when regexp_matches(cell, '^-?\d{1,38}' || _fraction(places, mark) || '\z')
            then if(mark = '.', cell, replace(cell, mark, '.'))
        when _is_usual(cell, _grouped(places, mark), regexp_escape(symbol)) and symbol not in ('.', ',')
            then replace(
                replace(replace(replace(cell, symbol, ''), ' ', ''), if(mark = '.', ',', '.'), ''), mark, '.'
            )
        when regexp_matches(cell, '\d') then _dressed_number(cell, places, mark, symbol, negative)
    end
);

-- Below 1e-323 a double would be zero. Adding 0 turns -0 into 0.
create or replace temp macro read_double(cell, mark, symbol, negative) as (
    nullif(
        nullif(try_cast(read_number(cell, 323, mark, symbol, negative) as double), 'Infinity'::double),
        '-Infinity'::double
    ) + 0
);
