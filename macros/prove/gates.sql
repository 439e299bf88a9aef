{#- Stop the model if a control returns a row. Its table is then left as it was, and the failure is logged. -#}
{% macro gate(control, failures) %}
    {% for failure in run_query('select * from (' ~ failures ~ ') as failures limit 1') %}
        {% set difference %}{% for name, value in failure.items() %}{{ name }} = {{ value }}{{ ', ' if not loop.last }}{% endfor %}{% endset %}
        {{ exceptions.raise_database_error(
            'The control ' ~ control ~ ' failed, so ' ~ this.identifier ~ ' was left as it was. First difference: ' ~ difference
            ~ '. ' ~ tieout.mending_advice(model.name.partition('_')[2])
        ) }}
    {% endfor %}
{% endmacro %}


{#- Any table between the archive and the failed one may be at fault, and so may a dimension that it looks up. -#}
{% macro mending_advice(name) -%}
    If a table was edited by hand, derive it again with: {{ tieout.build_command() }} --full-refresh --select
    {%- for feed in [name] + tieout.declaration(name).settings.get('lookups', {}) | list %} landed_{{ feed }}+{% endfor %}
{%- endmacro %}


{#-
    Whether controls read whole tables. During a load, a feed with more stored records than
    `tieout_whole_check_rows` is checked on the keys that it touched, unless its last build failed.
-#}
{% macro checks_whole(feed, size=none) %}
    {% if flags.WHICH not in ('build', 'run', 'retry') %}
        {{ return(true) }}
    {% elif model.resource_type == 'test' and (flags.EMPTY or invocation_args_dict.get('sample')) %}
        {#- dbt shows a test none or some of its model's rows, and those cannot tie to the records. -#}
        {{ return(false) }}
    {% endif %}
    {% set sql %}
        select ({{ size or 'select count(*) from ' ~ tieout.part('records', feed.name) }}) <= {{ var('tieout_whole_check_rows', 500000) }}
            or max_by(event, happened_at) is not distinct from 'failed'
        from {{ tieout.ops('_events') }}
        where feed = '{{ feed.name }}' and event in ('failed', 'published')
    {% endset %}
    {{ return(tieout.value_of(sql)) }}
{% endmacro %}


{#- `rows` are those of the whole table, or else the ones that this build wrote. -#}
{% macro fact_gates(feed, rows, is_whole) %}
    {% set expected = tieout.all_winners(feed, 'published:next') if is_whole else 'select * from ' ~ tieout.part('stg', feed.name) %}
    {% do tieout.gate('no_duplicate_keys', tieout.no_duplicate_keys(rows, tieout.key_names(feed))) %}
    {% do tieout.gate('control_total', tieout.feed_control_total(feed, rows, expected)) %}
{% endmacro %}


{% macro dimension_gates(feed, rows, is_whole) %}
    {% set key = tieout.key_names(feed) %}
    {% do tieout.gate('no_duplicate_keys', tieout.no_duplicate_keys(rows, [feed.name ~ '_key'])) %}
    {% do tieout.gate('one_current_version', tieout.one_current_version(tieout.versions(feed, rows), key)) %}
    {% do tieout.gate('no_overlapping_versions', tieout.no_overlapping_versions(tieout.versions(feed, rows), key)) %}
    {% if is_whole %}
        {% do tieout.gate('control_total', tieout.feed_control_total(feed, rows, tieout.all_winners(feed, 'published:next'))) %}
    {% else %}
        {% set latest = tieout.make_scratch(feed, 'latest', tieout.latest_touched_points(feed)) %}
        {% do tieout.gate('control_total', tieout.feed_control_total(
            feed,
            '(select * from ' ~ rows ~ ' where _key in (select _key from ' ~ latest ~ '))',
            'select * from ' ~ latest ~ ' where not _is_deleted'
        )) %}
        {% do tieout.drop_scratch(feed, ['latest']) %}
    {% endif %}
{% endmacro %}
