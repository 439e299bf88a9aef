{#-
    ops._controls_<feed>: a row for each control that the whole table fails now. `tieout status` and
    the report read it. Two tables are compared only when both have reached the same step.
-#}
{% macro keep_controls(feed) %}
    {% set table = tieout.named(('dim_' if feed.is_history else 'fct_') ~ feed.name) %}
    {% set controls = [('matches_winners', 'true', tieout.unmatched_rows(
        tieout.live_rows(feed, table),
        'select * from ' ~ tieout.ops('_deciding_' ~ feed.name) ~ ' where ' ~ tieout.is_clean(),
        tieout.steady(feed, feed.columns) + ([] if feed.is_history else ['_key', '_delivery_id', '_file_name', '_line']),
    ))] %}
    {% if feed.is_history %}
        {% set is_level = tieout.step(feed, 'snap') ~ ' = ' ~ tieout.step(feed, 'published') %}
        {% do controls.append(('matches_history', is_level, tieout.matches_history(feed, table, tieout.named('snap_' ~ feed.name)))) %}
        {% do controls.append(('one_unknown_member', 'true',
            'select count(*) as members from ' ~ table ~ ' where ' ~ feed.name ~ '_key = ' ~ tieout.unknown_member() ~ ' having count(*) <> 1'
        )) %}
    {% endif %}
    {% for history in feed.lookups %}
        {% set is_level = tieout.step(feed, 'lookup:' ~ history) ~ ' = ' ~ tieout.step({'name': history}, 'published') %}
        {% do controls.append(('facts_point_at_versions', is_level, tieout.facts_point_at_versions(feed, table, history, tieout.named('dim_' ~ history)))) %}
    {% endfor %}

    {% set query %}
        {%- for name, applies, failures in controls %}
        select '{{ name }}' as control from (select count(*) as failures from ({{ failures }}) as failed) as counted where failures > 0 and {{ applies }}
        {{ 'union all' if not loop.last }}
        {%- endfor %}
    {% endset %}
    {% set definition = tieout.marked_view('ops._controls_' ~ feed.name, query, feed.rules) %}
    {% do run_query('create or replace view ' ~ tieout.ops('_controls_' ~ feed.name) ~ ' as ' ~ definition) if definition %}
{% endmacro %}


{#- Each delivery's unresolved rejects, counted again if the table has had work since a build last ended well. -#}
{% macro note_rejects(feed) %}
    {% set rejected = tieout.named('rejected_' ~ feed.name) %}
    {% set own = "feed = '" ~ feed.name ~ "'" %}
    {% set is_due %}
        select exists (select 1 from {{ tieout.ops('_counts') }} where {{ own }} and outcome = 'rejected' and records > 0)
            or exists (select 1 from {{ tieout.ops('_findings') }} where {{ own }} and stage = 'rejects')
        from {{ tieout.ops('_publishes') }}
        where {{ own }}
        having max(published_at) > (
            select coalesce(max(happened_at), timestamp '1970-01-01 00:00:00') from {{ tieout.ops('_events') }} where {{ own }} and event = 'published'
        )
    {% endset %}
    {% if true in run_query(is_due).columns[0].values() and load_relation(rejected) %}
        {% set insert %}
            insert into {{ tieout.ops('_findings') }}
            select
                '{{ feed.name }}', 'rejects', 'REJECTED_RECORDS', false, records._delivery_id, count(*), sum({{ tieout.first_total(feed, 'records.') }}),
                'has rejected records that no clean one has made good.', 'tieout rows {{ feed.name }} --rejected'
            from {{ tieout.named('records_' ~ feed.name) }} as records
            inner join {{ rejected }} as rejects
                on records._delivery_id = rejects.delivery_id and records._file_name = rejects.file_name and records._line = rejects.line
            where records._outcome = 'rejected'
                and not rejects.is_resolved
                and records._load_id in (select load_id from ({{ tieout.loads(feed, 'published') }} and is_in_force) as loads)
            group by records._delivery_id
        {% endset %}
        {% do run_query('delete from ' ~ tieout.ops('_findings') ~ ' where ' ~ own ~ " and stage = 'rejects'") %}
        {% do run_query(insert) %}
    {% endif %}
{% endmacro %}


{#- A model or snapshot of the project, for the package's hook, to which `part` would show only its own. -#}
{% macro named(name) %}
    {% for node in graph.nodes.values() if node.name == name and node.resource_type in ('model', 'snapshot') %}
        {{ return(api.Relation.create(node.database, node.schema, node.alias)) }}
    {% endfor %}
    {{ exceptions.raise_compiler_error('The project has no model ' ~ name ~ '. Run: tieout init') }}
{% endmacro %}
