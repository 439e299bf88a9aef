{#- rejected_<feed>: each rejected record of the ok deliveries as it was sent, and why it was refused. -#}
{% macro rejected(name) -%}
{{ config(materialized='view', pre_hook="{{ tieout.insist_on_landed('" ~ name ~ "') }}") }}
{%- set feed = tieout.feed(name) -%}
{%- set fixed = ['raw_text', 'reject_reason', 'reject_reasons', 'hint', 'delivery_id', 'file_name', 'line', 'is_resolved'] -%}
-- depends_on: {{ tieout.after_landing(name) }}
with {{ tieout.rejects(feed, 'published', tieout.landed('records_' ~ name)) }}

select
    {%- for column in feed.columns %}
    {{ tieout.dialect().cell % ('_cells', loop.index0) }} as "{{ column.name }}{{ '_as_sent' if column.name | lower in fixed }}",
    {%- endfor %}
    coalesce(_malformed, _cells) as raw_text, split_part(_reasons, ',', 1) as reject_reason, {{ tieout.dialect().split }}(_reasons, ',') as reject_reasons,
    _hint as hint, _delivery_id as delivery_id, _file_name as file_name, _line as line, _is_resolved as is_resolved
from rejects
{%- endmacro %}

{% macro rejects(feed, stage, records) -%}
loads as ({{ tieout.loads(feed, stage) }} and is_in_force),

sent as {{ tieout.dialect().inlined }} (
    select records.*, loads.source_order as _source_order from {{ records }} as records inner join loads on records._load_id = loads.load_id
),

clean as (select * from sent where _outcome in ('loaded', 'held') and {{ tieout.has_come(feed) }}{% if feed.updated_at %} -- None that is older than every reject can matter.
    and _updated_at >= (select min(case when _is_ranked then _updated_at else (select min(_updated_at) from {{ records }}) end) from sent where _outcome = 'rejected'){% endif %}{{ " or _outcome = 'retired'" if not feed.key }}),

-- A record that could not be ranked gives way to a clean one from any later delivery.
rejects as (
    select *, exists (
        select 1 from clean where clean._key = sent._key and case
            when sent._is_ranked and clean._outcome <> 'retired' then ({{ tieout.rank(feed, 'clean.') }}) > ({{ tieout.rank(feed, 'sent.') }})
            else clean._source_order > sent._source_order
        end
    ) as _is_resolved
    from sent
    where _outcome = 'rejected'
)
{%- endmacro %}

{#- held_<feed>: future records that no ok delivery has caught up with. -#}
{% macro held(name) -%}
{{ config(materialized='view', pre_hook="{{ tieout.insist_on_landed('" ~ name ~ "') }}") }}
{%- set feed = tieout.feed(name) -%}
-- depends_on: {{ tieout.after_landing(name) }}
select {{ tieout.names(feed.columns) }}, _delivery_id, _file_name, _line
from {{ tieout.waiting(feed, 'published', tieout.landed('records_' ~ name)) }}
{%- endmacro %}

{% macro waiting(feed, stage, records) -%}
(
    with loads as ({{ tieout.loads(feed, stage) }} and is_in_force)
    select * from {{ records }}
    where _is_future and _outcome = 'held' and _load_id in (select load_id from loads) and _updated_at > (select max(end_at) from loads)
) as held
{%- endmacro %}

{#- audit_<feed>: every record of the ok deliveries, with its outcome. It is tested `after` the publish. -#}
{% macro audit(name, after) -%}
{{ config(materialized='view') }}
{%- set feed = tieout.feed(name) -%}
-- depends_on: {{ tieout.input(after) }}
with loads as ({{ tieout.loads(feed, 'published') }} and is_in_force),

stored as {{ tieout.dialect().inlined }} (
    select _delivery_id as delivery_id, _file_name as file_name, _line as line, _outcome as outcome, split_part(_reasons, ',', 1) as reason
    from {{ tieout.landed('records_' ~ name) }}
    where _load_id in (select load_id from loads) and _line is not null
)

select * from stored
{%- if feed.is_snapshots %}
union all -- A loaded record that repeats the snapshot before it is stored as a line number only.
select lines.delivery_id, lines.file_name, lines.line, 'loaded', null
from ({{ tieout.each_line(tieout.ops('_lines') ~ ' as runs inner join loads on runs.delivery_id = loads.delivery_id and runs.step = loads.added_step') }}) as lines
left join stored on lines.delivery_id = stored.delivery_id and lines.file_name = stored.file_name and lines.line = stored.line
where stored.line is null
{%- endif %}
{%- endmacro %}
