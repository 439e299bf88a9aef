-- By delivery, the lines that two sets of stored records do not agree on.
with one as (
    select _delivery_id, _file_name, _line, md5_number(to_json([{{ compared }}])) as digest
    from {{ before }}
),

other as (
    select _delivery_id, _file_name, _line, md5_number(to_json([{{ compared }}])) as digest
    from {{ after }}
),

lines as (
    select
        coalesce(one._delivery_id, other._delivery_id) as delivery_id,
        coalesce(one._line, other._line) as line_number,
        one.digest as was,
        other.digest as now
    from one
    full join other
        on
            one._delivery_id = other._delivery_id and one._file_name = other._file_name
            and one._line = other._line
    where one.digest is distinct from other.digest
)

select
    lines.delivery_id,
    count(*) as line_count,
    min(lines.line_number) as first_line
from lines
{%- if is_snapshots %}
-- A snapshot stores no record that it repeats, so a line on one side alone may stand elsewhere on the other.
where
    (lines.was is not null or lines.now not in (select one.digest from one))
    and (lines.now is not null or lines.was not in (select other.digest from other))
{%- endif %}
group by lines.delivery_id
