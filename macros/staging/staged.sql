{#- stg_<feed>: the clean, deduplicated records that this build publishes. For history, the instants at which another one comes into force. -#}
{% macro staged(name) -%}
{{ config(materialized='view', pre_hook="{{ tieout.stage_batch('" ~ name ~ "') }}") }}
{%- set feed = tieout.feed(name) -%}
-- depends_on: {{ tieout.after_landing(name) }}
with {{ tieout.candidates(feed, records=tieout.landed('records_' ~ name), loads=tieout.landed('loads')) }},
{% if not feed.is_history %}
{{ tieout.deciding(feed, feed.contested) }}

select{{ tieout.names(feed.columns, '\n    ', ',') }},{{ '\n    ' }}_delivery_id, _file_name, _line, _key
from deciding
where {{ tieout.is_clean() }}
{%- else %}
{%- if feed.retires %}
-- Each retirement starts a new spell of the key. It returns with its first record of any outcome.
spells as {{ tieout.dialect().kept }} (
    select _key, _source_order, _spell, min(case when not _is_retirement then _previous_start end) over (partition by _key, _spell) as _last_lacked_at
    from (
        select distinct _key, _source_order, _previous_start, _outcome = 'retired' as _is_retirement, {{ tieout.spell() }} as _spell
        from evidence
        where _outcome <> 'absent' and _key in (select _key from evidence where _outcome = 'retired')
    ) as turns
    where _spell > 0
),

placed as {{ tieout.dialect().inlined }} (
    select candidates.*, coalesce(spells._spell, 0) as _spell, spells._last_lacked_at
    from candidates
    left join spells on candidates._key = spells._key and candidates._source_order = spells._source_order
),
{% endif %}
{%- set placed, spell = ('placed', ', _spell') if feed.retires else ('candidates', '') %}
timed as (
    {%- if feed.updated_at %}
    select *, coalesce(_source_order > _first_order, false) as _is_restated, case
        when _updated_at is null{{ ' or _updated_at <= _last_lacked_at' if feed.retires }} then _start_at
        -- An earlier delivery had the same updated_at. A change that the source did not timestamp never rewrites the past.
        when _source_order > _first_order then greatest(_updated_at, _start_at)
        else _updated_at
    end as _version_time
    from {{ placed }}
    left join (
        select _key, _updated_at{{ spell }}, min(_source_order) as _first_order from {{ placed }} group by _key, _updated_at{{ spell }} having count(*) > 1
    ) as restatements using (_key, _updated_at{{ spell }})
    {%- else %}
    select *, false as _is_restated, _start_at as _version_time from {{ placed }}
    {%- endif %}
),

outranked as (
    select *, min(_version_time) over (
        partition by _key order by {{ '_spell desc, ' if feed.retires }}{{ tieout.rank(feed, '', ' desc nulls last') }} rows between unbounded preceding and 1 preceding
    ) as _outranked_from
    from timed
)

-- A record comes into force only if its time comes before that of every record that outranks it.
select{{ tieout.names(feed.columns, '\n    ', ',') }},{{ '\n    ' }}_delivery_id, _file_name, _line, _key, _version_time, _is_deleted, _is_restated
from outranked
where _version_time < coalesce(_outranked_from, {{ tieout.open_end() }})
{%- endif %}
{%- endmacro %}
