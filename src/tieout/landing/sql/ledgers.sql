-- The ledgers behind the `ops` views. docs/models.md explains steps, loads and watermarks.
{#- Every engine reads this spelling. The linter does not, and is given another. #}
{%- set texts = texts | default('varchar array') %}

-- `landed_as` is the declaration under which the feed last landed. dbt publishes under no other.
create table {{ ops }}_feeds (
    feed varchar, delivers varchar, publish varchar, declaration varchar, version varchar, landed_as varchar
) {{ options }};

-- The archive's manifest, copied by each landing.
create table {{ ops }}_deliveries (
    feed varchar, delivery_id varchar, file_name varchar, source_date date, arrived_at timestamp(6),
    sha256 varchar, bytes bigint, archived_as varchar, status varchar, reason varchar, detail varchar,
    source_order integer, start_at timestamp(6), end_at timestamp(6),
    line_count bigint, row_count bigint, distinct_keys bigint, totals {{ maps.amounts }},
    first_business_date date, last_business_date date, guards {{ maps.texts }},
    decision varchar, decided_by varchar, decided_at timestamp(6), decision_reason varchar
) {{ options }};

-- The archive's corrections that are in force, a row for each cell.
create table {{ ops }}_corrections (
    feed varchar, delivery_id varchar, file_name varchar, line bigint, column_name varchar,
    as_sent varchar, as_corrected varchar, corrected_by varchar, corrected_at timestamp(6), reason varchar
) {{ options }};

-- The watermarks. A stage's last batch took it from `from_step` to `to_step`.
create table {{ ops }}_progress (
    feed varchar, stage varchar, rules varchar, from_step integer, to_step integer, rebuilt_step integer
) {{ options }};

-- Records and money by outcome. The row without a total name counts all records of the outcome.
create table {{ ops }}_counts (
    feed varchar, step integer, delivery_id varchar, outcome varchar, total_name varchar,
    records bigint, amount decimal(38, 10), currency varchar, unknown_amounts bigint
) {{ options }};

-- Runs of consecutive lines on which a snapshot's records start.
create table {{ ops }}_lines (
    feed varchar, step integer, delivery_id varchar, file_name varchar, first_line bigint, last_line bigint
) {{ options }};

-- A load is one delivery's rows in records_<feed>. It is never edited, only removed and redone.
create table {{ ops }}_loads (
    feed varchar, load_id integer, delivery_id varchar, added_step integer, removed_step integer,
    is_attempt boolean, read_with varchar,
    repeats varchar, expected {{ texts }}, together {{ texts }}, retires boolean,
    previous_start timestamp(6)
) {{ options }};

-- Keys that a step's snapshots held and that needed no new row.
create table {{ ops }}_repeats (feed varchar, step integer, keys bigint) {{ options }};

create table {{ ops }}_events (
    feed varchar, run_id varchar, delivery_id varchar, event varchar, step integer, message varchar,
    happened_at timestamp(6)
) {{ options }};

-- Without transactions a publish is logged first, with the table's version in `planned_on`.
create table {{ ops }}_publishes (
    feed varchar, run_id varchar, step integer, published_at timestamp(6),
    rows_before bigint, rows_inserted bigint, rows_updated bigint, rows_unchanged bigint,
    rows_removed bigint, rows_after bigint, controls_checked varchar,
    totals {{ maps.movements }}, planned_on varchar
) {{ options }};

-- Open items. `stage` wrote the row. One without a delivery describes the feed as it stands.
create table {{ ops }}_findings (
    feed varchar, stage varchar, kind varchar, is_blocking boolean, delivery_id varchar,
    records bigint, amount decimal(38, 10), detail varchar, next_command varchar, currency varchar
) {{ options }};

-- Keys of a fact whose row a rejected record has withdrawn, until another record decides.
create table {{ ops }}_withdrawn (
    feed varchar, key varchar, delivery_id varchar, amount decimal(38, 10), currency varchar
) {{ options }};

-- The rejects that a clean record has made good, as the last publish found them.
create table {{ ops }}_resolved (feed varchar, load_id integer, file_name varchar, line bigint) {{ options }};

create table {{ ops }}_schedule (feed varchar, not_deliveries varchar, overdue_at timestamp(6)) {{ options }};

-- The journal's windows, copied by each landing.
create table {{ ops }}_windows (
    feed varchar, delivery_id varchar, kind varchar, window_start timestamp(6), window_end timestamp(6),
    read_from timestamp(6), rows_late bigint, rows_undated bigint, keys_gone bigint
) {{ options }};

-- Each load as each stage sees it: before that stage's last batch, and after.
create view {{ ops }}_stage_loads as
select
    loads.*,
    progress.stage,
    progress.from_step,
    deliveries.source_order,
    deliveries.start_at,
    deliveries.end_at,
    loads.added_step <= progress.from_step
    and coalesce(loads.removed_step > progress.from_step, true) as was_in_force,
    loads.added_step <= progress.to_step
    and coalesce(loads.removed_step > progress.to_step, true) as is_in_force,
    -- Also one that came and went within the batch: a build that was killed may have written it.
    loads.added_step between progress.from_step + 1 and progress.to_step
    or coalesce(loads.removed_step between progress.from_step + 1 and progress.to_step, false) as is_touched
from {{ ops }}_loads as loads
inner join {{ ops }}_progress as progress on loads.feed = progress.feed
inner join {{ ops }}_deliveries as deliveries on loads.delivery_id = deliveries.delivery_id;

create table {{ ops }}_warehouse as
select
    {{ format }} as format,
    cast({{ target_schema }} as varchar) as target_schema;
