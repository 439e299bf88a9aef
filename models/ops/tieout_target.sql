{{ config(
    enabled=tieout.loads_feeds(), materialized='view', schema='ops', alias='_target',
    pre_hook="{{ tieout.claim_ledgers() }}",
) }}
-- depends_on: {{ tieout.input('tieout_ledgers') if target.type == 'duckdb' else 'tieout land' }}
{%- set places = tieout.places() or {'': ['', '', '']} %}
select
    cast({{ tieout.literal(target.name) }} as varchar) as target_name,
    cast(places.model_name as varchar) as model_name,
    cast(places.table_schema as varchar) as table_schema,
    cast(places.table_name as varchar) as table_name,
    cast(places.relation_name as varchar) as relation_name
from (
    values
    {%- for name, place in places | dictsort %}
    (
        {{ tieout.literal(name) }}, {{ tieout.literal(place[0]) }},
        {{ tieout.literal(place[1]) }}, {{ tieout.literal(place[2]) }}
    ){{ ',' if not loop.last }}
    {%- endfor %}
) as places (model_name, table_schema, table_name, relation_name)
