{#- The generic tests' own SQL, before a write. `rows` are those of the whole table as it would be, or else the written ones. -#}
{% macro gates(feed, batch, rows, replaced, is_whole) %}
    {% set expected = tieout.all_winners(feed, feed.batch) if is_whole else tieout.part('stg', feed.name) %}
    {% do tieout.gate('no_duplicate_keys', tieout.test_no_duplicate_keys(rows, feed.name)) %}
    {% do tieout.gate('no_duplicate_keys', tieout.test_no_duplicate_keys(replaced, key='_id')) if not tieout.dialect().has_transactions %}
    {% if feed.is_history %}
        {% do tieout.gate('one_current_version', tieout.test_one_current_version(rows, feed.name)) %}
        {% do tieout.gate('no_overlapping_versions', tieout.test_no_overlapping_versions(rows, feed.name)) %}
    {% endif %}
    {% if feed.is_history and not is_whole %}
        {% set latest = tieout.make_scratch(feed, 'latest', tieout.latest_touched_points(feed, batch)) %}
        {% set rows = '(select * from ' ~ rows ~ ' where _key in (select _key from ' ~ latest ~ '))' %}
        {% set expected = '(select * from ' ~ latest ~ ' where not _is_deleted)' %}
    {% endif %}
    {% do tieout.gate('control_total', tieout.feed_control_total(feed, rows, expected)) %}
{% endmacro %}

{#- Stop the model if a control returns a row. Its table is then left as it was, and the failure is logged. -#}
{% macro gate(control, failures) %}
    {% for failure in run_query('select * from (' ~ failures ~ ') as failures limit 1') %}
        {% set difference %}{% for name, value in failure.items() %}{{ name }} = {{ value }}{{ ', ' if not loop.last }}{% endfor %}{% endset %}
        {{ exceptions.raise_database_error('The control ' ~ control ~ ' failed, so ' ~ this.identifier ~ ' was left as it was. First difference: '
            ~ difference ~ '. ' ~ tieout.mending_advice(model.name.partition('_')[2])) }}
    {% endfor %}
{% endmacro %}

{#- Any table between the archive and the failed one may be at fault, and so may a dimension that it looks up. -#}
{% macro mending_advice(name) -%}
    `tieout recount {{ name }}` lists the keys that differ. If a table was edited by hand, derive it again with: {{ tieout.build_command() }} --full-refresh --select
    {%- for feed in [name] + tieout.declaration(name).settings.get('lookups', {}) | list %} landed_{{ feed }}+{% endfor %}
{%- endmacro %}

{% macro is_of_a_control() %}message like '%If a table was edited by hand%'{% endmacro %}

{#- During a load, a feed with more stored records than `tieout_whole_check_rows` is checked on the keys that it touched, unless a control has failed since its last publish. -#}
{% macro checks_whole(feed, size=none) %}
    {{ return(execute) if not execute or flags.WHICH not in ('build', 'run', 'retry') }}
    {#- dbt shows a test none or some of its model's rows, and those cannot tie to the records. -#}
    {{ return(false) if model.resource_type == 'test' and (flags.EMPTY or invocation_args_dict.get('sample')) }}
    {% set limit = var('tieout_whole_check_rows', 500000) | int %}
    {% set size = size or tieout.dialect().count_to % {'table': feed.records, 'most': limit + 1} %}
    {{ return(tieout.value_of('select (' ~ size ~ ') <= ' ~ limit ~ ' or ' ~ tieout.last_by('event', 'happened_at') ~ " is not distinct from 'failed' from " ~ tieout.ops('_events')
        ~ " where feed = '" ~ feed.name ~ "' and (event = 'published' or event = 'failed' and " ~ tieout.is_of_a_control() ~ ')')) }}
{% endmacro %}

{#- A gate has chosen its rows already. -#}
{% macro if_checked_whole(feed, failures) -%}
    {{ failures if model.resource_type != 'test' or tieout.checks_whole(feed) else 'select 1 as checked where false /* This table is large, so the load checked the keys that it touched. `dbt test` checks everything. */' }}
{%- endmacro %}

{#- For each key of which this batch placed a version, the snapshot's last word on it. -#}
{% macro latest_touched_points(feed, batch) -%}
    with touched as ({{ tieout.touched_since(tieout.part('snap', feed.name), batch.from_step) }})
    select * from (
        select _key, _is_deleted{% for column in feed.totals + [feed.business_date, feed.currency] | select | list %}, {{ column.sql }}{% endfor %},
            row_number() over (partition by _key order by _version_time desc) as _place
        from {{ tieout.by_index(tieout.part('snap', feed.name), '_key', 'select _key, _since from touched', '_version_time') }} as beliefs inner join touched using (_key)
        where dbt_valid_to is null and not _is_withdrawn and _version_time >= _since and _version_time >= (select min(_since) from touched)
    ) as points where _place = 1
{%- endmacro %}
