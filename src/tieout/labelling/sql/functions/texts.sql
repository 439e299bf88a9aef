create or replace temp macro read_boolean(cell) as (
    case
        when lower(cell) in ('true', 't', 'yes', 'y', '1') then true
        when lower(cell) in ('false', 'f', 'no', 'n', '0') then false
    end
);

-- One value of a key or a hash. The length keeps ('a-', 'b') apart from ('a', '-b').
create or replace temp macro piece(part) as (
    coalesce(length(part::varchar)::varchar || ':' || part::varchar, '-')
);
