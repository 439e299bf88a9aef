{{ config(
    enabled=tieout.loads_feeds(), materialized='view', schema='ops', alias='feeds',
    pre_hook="{{ tieout.insist_on_models() }}",
) }}
-- depends_on: {{ tieout.input('tieout_target') }}
{%- do tieout.insist_on_words() %}
select
    feed,
    delivers,
    publish,
    declaration,
    version
from {{ tieout.ops('_feeds') }}
