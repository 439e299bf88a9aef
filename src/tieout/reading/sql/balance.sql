-- The first line on which a running balance breaks, reading down the file and reading up.
-- An invalid amount, or a malformed record, starts a new run. A blank balance is passed over.
-- Each currency has a balance of its own.
with typed as (
    select
        {%- for name, value in values.items() %}
        {{ value }} as {{ name }},
        {%- endfor %}
        _line,
        _malformed is not null or coalesce({{ is_unknown }}, false) as _is_unknown
    from {{ records_file }} as landed
),

runs as (
    select
        _line,
        _is_unknown,
        {{ currency_sql }} as currency,
        {{ balance }} as balance,
        coalesce({{ amount }}, 0) as amount,
        sum(coalesce({{ amount }}, 0)) over (partition by {{ currency_sql }} order by _line) as moved,
        count(*) filter (where _is_unknown) over (order by _line) as run
    from typed
    where not coalesce({{ is_ignored }}, false)
),

steps as (
    select
        _line,
        balance - moved <> lag(balance - moved) over neighbours as breaks_down,
        balance + moved - amount <> lag(balance + moved - amount) over neighbours as breaks_up
    from runs
    where balance is not null and not _is_unknown
    window neighbours as (partition by run, currency order by _line)
)

select
    count(*) filter (where breaks_down) as breaks_down,
    min(_line) filter (where breaks_down) as line_down,
    count(*) filter (where breaks_up) as breaks_up,
    min(_line) filter (where breaks_up) as line_up
from steps
