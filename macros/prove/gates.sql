{#- Raise an error if a control returns a row. In a post-hook that undoes the model's whole write. -#}
{% macro gate(control, failures) %}
    select error(
        'The control {{ control }} failed, so {{ this.identifier }} was left as it was. First difference: '
        || cast(failure as varchar)
        || '. If the table was edited by hand, derive it again with: dbt build --full-refresh --select +{{ model.name }}+'
    )
    from (select * from ({{ failures }}) limit 1) as failure;
{% endmacro %}


{#-
    Whether controls read whole tables. During a load, a feed with more stored records than
    `tieout_whole_check_rows` is checked on the keys that it touched, unless its last build failed.
-#}
{% macro checks_whole(feed, size=none) %}
    {% if flags.WHICH not in ('build', 'run', 'retry') %}
        {{ return(true) }}
    {% endif %}
    {% set sql %}
        select ({{ size or 'select count(*) from ' ~ tieout.part('records', feed.name) }}) <= {{ var('tieout_whole_check_rows', 500000) }}
            or arg_max(event, happened_at) is not distinct from 'failed'
        from {{ tieout.ops('_events') }}
        where feed = '{{ feed.name }}' and event in ('failed', 'published')
    {% endset %}
    {{ return(run_query(sql)[0][0]) }}
{% endmacro %}


{% macro fact_gates(feed, is_whole) %}
    {% set rows = this if is_whole else 'tieout_written' %}
    {{ tieout.say_scope(is_whole) }}
    {{ tieout.gate('no_duplicate_keys', tieout.no_duplicate_keys(rows, tieout.key_names(feed))) }}
    {{ tieout.gate('control_total', tieout.feed_control_total(
        feed, rows, expected=none if is_whole else 'select * from ' ~ tieout.part('stg', feed.name)
    )) }}
    {{ tieout.gate('control_total', tieout.unbalanced_publish(feed)) }}
{% endmacro %}


{% macro dimension_gates(feed, is_whole) %}
    {% set rows = tieout.versions(feed, this if is_whole else 'tieout_written') %}
    {% set key = tieout.key_names(feed) %}
    {{ tieout.say_scope(is_whole) }}
    {{ tieout.gate('no_duplicate_keys', tieout.no_duplicate_keys(this if is_whole else 'tieout_written', [feed.name ~ '_key'])) }}
    {{ tieout.gate('one_current_version', tieout.one_current_version(rows, key)) }}
    {{ tieout.gate('no_overlapping_versions', tieout.no_overlapping_versions(rows, key)) }}
    {% if is_whole %}
        {{ tieout.gate('control_total', tieout.feed_control_total(feed, this)) }}
    {% else %}
        create or replace temp table tieout_latest as {{ tieout.latest_touched_points(feed) }};
        {{ tieout.gate('control_total', tieout.feed_control_total(
            feed, 'tieout_written semi join tieout_latest using (_key)', 'select * from tieout_latest where not _is_deleted'
        )) }}
    {% endif %}
    {{ tieout.gate('control_total', tieout.unbalanced_publish(feed)) }}
{% endmacro %}


{% macro say_scope(is_whole) %}
    {% if not is_whole %}
        {% do log(this.identifier ~ ' is large, so this load checks the keys that it touched. `dbt test` checks everything.', info=true) %}
    {% endif %}
{% endmacro %}
