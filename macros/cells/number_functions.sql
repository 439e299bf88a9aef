{#- Numbers as senders write them. docs/reading.md lists the forms. -#}
{% macro number_functions() %}
    create or replace macro {{ tieout.ops('_whole_pattern') }}(mark) as case mark
        when '.' then '\d+|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}'
        else '\d+|[1-9]\d{0,2}(?:(?:\.\d{3})+|(?: \d{3})+)'
    end;

    -- Significant digits with the decimal point after `point` of them, if `scale` places hold them.
    create or replace macro {{ tieout.ops('_place_point') }}(digits, point, scale) as case
        when digits = '' then '0'
        when length(digits) - point > scale then null
        when point <= 0 then '0.' || repeat('0', -point) || digits
        when point >= length(digits) then rpad(digits, cast(point as integer), '0')
        else left(digits, point) || '.' || substr(digits, point + 1)
    end;

    create or replace macro {{ tieout.ops('_dressed_number') }}(cell, scale, mark, symbol) as list_transform(
        [regexp_extract(
            translate(cell, chr(160) || chr(8239) || chr(8722), '  -'),
            '^([(+-]?)(' || regexp_escape(symbol) || ' ?)?([(+-]?)(' || {{ tieout.ops('_whole_pattern') }}(mark)
                || ')?(?:[' || mark || '](\d*))?(?:[eE]([+-]?\d{1,3}))?( ?' || regexp_escape(symbol) || ')?(\)?)$',
            ['lead', 'before', 'sign', 'whole', 'fraction', 'exponent', 'after', 'close']
        )],
        lambda n: case
            when n.whole || n.fraction = '' or length(cell) > 100 then null
            when n.lead <> '' and n.sign <> '' then null
            when (n.lead || n.sign = '(') <> (n.close = ')') then null
            when n.before <> '' and n.after <> '' or symbol = '' and n.before || n.after <> '' then null
            else if(n.lead || n.sign in ('-', '('), '-', '') || {{ tieout.ops('_place_point') }}(
                rtrim(translate(n.whole, '., ', '') || n.fraction, '0'),
                length(translate(n.whole, '., ', '')) + coalesce(try_cast(n.exponent as integer), 0),
                scale
            )
        end
    )[1];

    -- The number in plain digits, or null if it is no number or needs more than `scale` places.
    create or replace macro {{ tieout.ops('read_number') }}(cell, scale, mark, symbol) as case
        when regexp_full_match(cell, '-?\d{1,38}' || if(scale > 0, '([' || mark || ']\d{1,' || least(scale, 38) || '})?', ''))
            then if(mark = '.', cell, replace(cell, mark, '.'))
        when cell is not null then {{ tieout.ops('_dressed_number') }}(cell, scale, mark, symbol)
    end;
{% endmacro %}
