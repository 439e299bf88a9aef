create or replace temp macro read_boolean(cell) as (
    case
        when lower(cell) in ('true', 't', 'yes', 'y', '1') then true
        when lower(cell) in ('false', 'f', 'no', 'n', '0') then false
    end
);

-- One value of a key or a hash. The length keeps ('a-', 'b') apart from ('a', '-b').
create or replace temp macro piece(part) as (
    concat(length(part::varchar), if(part is null, '-', ':'), part::varchar)
);

-- Such as 4.40123E+15, which is what a spreadsheet makes of a long number.
create or replace temp macro is_shortened(cell) as (
    case when contains(cell, '+') then regexp_matches(cell, '^\d([.,]\d+)?[eE]\+\d\d+\z') else false end
);

-- A cell with the digits that no hint depends on made alike, so that few hints need working out.
create or replace temp macro number_shape(cell) as (
    translate(right(cell, 101), '23456789', '11111111')
);

create or replace temp macro text_shape(cell) as (
    regexp_replace(
        regexp_replace(regexp_replace(right(cell, 101), ':[0-5]\d', ':00', 'g'), '(:00[.,])\d+', '\10', 'g'),
        '^(\d{3,})\d{6}(\.\d+)?\z', '\1000000'
    )
);
