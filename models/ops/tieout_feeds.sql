{{ config(materialized='view', schema='ops', alias='feeds', pre_hook="{{ tieout.insist_on_models() }}") }}
-- depends_on: {{ tieout.input('tieout_ledgers' if target.type == 'duckdb' else 'tieout_target') }}
select
    feed,
    delivers,
    publish,
    declaration,
    version
from {{ tieout.ops('_feeds') }}
