-- For a cell that could not be read, the setting that would read it, if there is one.
create or replace temp macro number_hint(cell, mark, symbol) as (
    case
        when
            regexp_matches(cell, '^[(+-]?[^\d\s.,()+-]{1,4} ?[(+-]?\d|\d ?[^\d\s.,()+-]{1,4}\)?\z')
            and (symbol = '' or strpos(cell, symbol) = 0)
            then
                'If "' || regexp_extract(cell, '[^\d\s.,()+-]+')
                || '" is the currency, set currency_symbol to it.'
        when regexp_matches(cell, '^[^.,]*(\.\d{3})*,(\d{1,2}|\d{4,})\D*\z') and mark = '.'
            then 'Set decimal_mark: ",".'
        when regexp_matches(cell, '^[^.,]*(,\d{3})*\.(\d{1,2}|\d{4,})\D*\z') and mark = ','
            then 'Set decimal_mark: ".".'
        when regexp_matches(cell, '^[+-]?[0-9.,]*\d([eE][+-]?\d+)?\z')
            then 'It needs a data_type with more digits or decimal places.'
    end
);

create or replace temp macro time_hint(cell) as (
    case
        when regexp_matches(cell, '^\d{4}-\d\d-\d\d')
            then 'No such day or time in the feed''s timezone, or more detail than the data_type holds.'
        when regexp_matches(cell, '\d')
            then 'Set the column''s format to a strptime pattern, such as "%d/%m/%Y" or "%m/%d/%Y".'
    end
);

create or replace temp macro boolean_hint(cell) as (
    case when cell is not null then 'A boolean is true/false, t/f, yes/no, y/n or 1/0.' end
);
