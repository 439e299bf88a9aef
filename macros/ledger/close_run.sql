{#-
    After every build: log how each feed and each other node ended, leave a copy of the state for
    `tieout status`, and fail the build while an item of one of those feeds blocks.
-#}
{% macro close_run(results) %}
    {% if not execute or flags.WHICH not in ('build', 'run', 'seed', 'snapshot', 'test', 'retry') or flags.EMPTY %}
        {{ return('') }}
    {% endif %}
    {#- Plain dbt can test feeds on Trino, but it neither builds them nor writes a file. -#}
    {% set is_plain = target.type == 'trino' and adapter.tieout_locally is not defined %}
    {% if target.type not in ('duckdb', 'trino') or not tieout.declarations() or not tieout.has_ledgers() %}
        {{ return('') }}
    {% endif %}
    {% set others = [] %}
    {% set endings = tieout.feed_endings(results, others) %}
    {% set endings = {} if is_plain and flags.WHICH != 'test' else endings %}
    {% set events = endings.values() | list + tieout.node_endings(others) %}
    {% if not events %}
        {{ return('') }}
    {% endif %}

    {% for name, ending in endings.items() if ending.is_published %}
        {% set feed = tieout.feed(name) %}
        {% do tieout.keep_controls(feed) %}
        {% do tieout.note_rejects(feed) %}
    {% endfor %}
    {% set log_endings %}
        insert into {{ tieout.ops('_events') }} (feed, run_id, event, message, happened_at) values
        {% for ending in events %}
            (nullif({{ tieout.literal(ending.feed) }}, ''), '{{ invocation_id }}', '{{ ending.event }}',
             nullif({{ tieout.literal(ending.message) }}, ''), {{ tieout.this_moment() }}){{ ',' if not loop.last }}
        {% endfor %}
    {% endset %}
    {% do run_query(log_endings) %}
    {% if is_plain or not adapter.get_relation(target.database, tieout.ops_schema(), 'open_items') %}
        {{ return('') }}
    {% endif %}

    {% if target.type == 'trino' %}
        {% do adapter.tieout_locally(tieout.export_state()) %}
    {% elif tieout.has_state_folder() %}
        {% do run_query(tieout.export_state()) %}
    {% endif %}
    {% set notice = tieout.blocking_notice(endings) if flags.WHICH != 'test' %}
    {{ return('select ' ~ ('fail' if target.type == 'trino' else 'error') ~ '(' ~ tieout.literal(notice) ~ ')' if notice else '') }}
{% endmacro %}


{#- The blocking findings of some feeds, in words. Python knows this text by its headings. -#}
{% macro blocking_notice(feeds) %}
    {% set blocking %}
        select
            case when findings.delivery_id is null then 'Open items block the build.' else 'Quarantined deliveries need a decision.' end as heading,
            findings.feed, kind, concat_ws(' ', file_name, findings.detail) as detail, {{ tieout.for_target('next_command') }} as next_command
        from {{ tieout.ops('_findings') }} as findings
        left join {{ tieout.ops('_deliveries') }} as deliveries
            on findings.feed = deliveries.feed and findings.delivery_id = deliveries.delivery_id
        where is_blocking
        order by 1, 2, source_order
    {% endset %}
    {% set lines = [] %}
    {% for item in run_query(blocking) if item['feed'] in feeds %}
        {% do lines.append(item['heading']) if loop.changed(item['heading']) %}
        {% do lines.append(item['feed'] ~ ': ' ~ item['kind'] ~ ': ' ~ item['detail']) %}
        {% do lines.append('  Next: ' ~ item['next_command']) if item['next_command'] %}
    {% endfor %}
    {{ return(lines | join('\n')) }}
{% endmacro %}


{#-
    By feed: `failed` with the first error, `published` if its table was built, or else `ended`.
    Results that are no feed's failure are added to `others`.
-#}
{% macro feed_endings(results, others) %}
    {% set feeds = tieout.declarations() | map(attribute='name') | list %}
    {% set endings = {} %}
    {% for result in results if result.status != 'skipped' %}
        {% set node = result.node %}
        {% set prefix, _, name = node.name.partition('_') %}
        {% set failed = result.status in ('error', 'fail') %}
        {% if node.resource_type == 'test' %}
            {% set owners = [node.test_metadata.kwargs.get('feed')] if node.test_metadata and failed else [] %}
        {% elif node.name == 'tieout_feeds' %}
            {% set owners = feeds if failed else [] %}
        {% else %}
            {% set is_part = prefix in ('landed', 'outcomes', 'judged', 'records', 'stg', 'snap', 'fct', 'dim') %}
            {% set owners = [name] if is_part or (failed and prefix in ('rejected', 'held', 'audit')) else [] %}
        {% endif %}
        {% set owners = owners | select('in', feeds) | list %}
        {% do others.append(result) if not (failed and owners) %}
        {% for owner in owners %}
            {% set ending = endings.setdefault(owner, {'feed': owner, 'event': 'ended', 'message': '', 'is_published': false}) %}
            {% if failed and ending.event != 'failed' %}
                {% set what = node.test_metadata.name ~ ' on ' ~ node.attached_node.split('.')[-1] if node.resource_type == 'test' else node.name %}
                {% set advice = '. ' ~ tieout.mending_advice(owner) if node.resource_type == 'test' else '' %}
                {% do ending.update({'event': 'failed', 'message': what ~ ': ' ~ result.message ~ advice}) %}
            {% elif not failed and prefix in ('fct', 'dim') %}
                {% do ending.update({'event': 'failed' if ending.event == 'failed' else 'published', 'is_published': true}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(endings) }}
{% endmacro %}


{#-
    Events of no feed, whose message starts with the node's id. A node that `failed` is `mended` once
    it has succeeded or is gone. dbt lists a hook only when it fails.
-#}
{% macro node_endings(results) %}
    {% set events = [] %}
    {% set succeeded = {} %}
    {#- `graph` has no unit tests, so one is gone only if a build of everything did not run it. -#}
    {% set narrowing = ['select', 'exclude', 'selector', 'resource_types', 'exclude_resource_types'] %}
    {% set is_whole = flags.WHICH == 'build' and not invocation_args_dict.items() | selectattr(0, 'in', narrowing) | selectattr(1) | list %}
    {% for result in results %}
        {% set id = result.node.unique_id %}
        {% do succeeded.update({id: result.status not in ('error', 'fail', 'partial success')}) %}
        {% do events.append({'feed': '', 'event': 'failed', 'message': id ~ ': ' ~ result.message}) if not succeeded[id] %}
    {% endfor %}
    {% for row in run_query('select node from (' ~ tieout.failed_nodes() ~ ') as failed_nodes') %}
        {% set id = row['node'] %}
        {% set is_gone = is_whole if id.startswith('unit_test.') else id not in graph.nodes %}
        {% if succeeded.get(id, is_gone or id.startswith('operation.') or graph.nodes.get(id, {}).get('config', {}).get('materialized') == 'ephemeral') %}
            {% do events.append({'feed': '', 'event': 'mended', 'message': id}) %}
        {% endif %}
    {% endfor %}
    {{ return(events) }}
{% endmacro %}


{% macro failed_nodes() -%}
    select split_part(message, ': ', 1) as node, max_by(message, happened_at) as message
    from {{ tieout.ops('_events') }}
    where feed is null
    group by 1
    having max_by(event, happened_at) = 'failed'
{%- endmacro %}


{#- A `command`, in SQL, for this target. dbt does not tell its default, so any target that was chosen is named. -#}
{% macro for_target(command) -%}
    {%- if invocation_args_dict.get('target') -%}
        {%- set word = target.name if modules.re.fullmatch('[\\w.-]+', target.name) else "'" ~ target.name | replace("'", "'\\''") ~ "'" -%}
        case when {{ command }} like '% --target %' then {{ command }} else {{ command }} || {{ tieout.literal(' --target ' ~ word) }} end
    {%- else -%}
        {{ command }}
    {%- endif -%}
{%- endmacro %}
