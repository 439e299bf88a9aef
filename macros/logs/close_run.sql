{#- After every build: log how each feed and each other node ended, and fail the build while an item of one of those feeds blocks. -#}
{% macro close_run(results) %}
    {{ return('') if not execute or flags.WHICH not in ('build', 'run', 'seed', 'snapshot', 'test', 'retry') or flags.EMPTY }}
    {{ return('') if target.type not in ('duckdb', 'postgres', 'trino') or not tieout.declarations() }}
    {{ exceptions.raise_compiler_error('The project declares feeds, but lacks macros/tieout_merge.sql. Run: tieout init') if 'model.tieout.tieout_feeds' not in graph.nodes }}
    {% set tables, others, events = tieout.ops_tables(), [], tieout.ops('_events') %}
    {#- The ledgers may be another target's. -#}
    {{ return('') if '_events' not in tables or 'Nothing was changed' in results | selectattr('node.name', 'in', ['tieout_ledgers', 'tieout_target']) | join(attribute='message') }}
    {% set endings = tieout.feed_endings(results, others) %}
    {% set logged = endings.values() | list + tieout.node_endings(others, 'open_items' in tables) %}
    {% set log_endings %}
        {#- The landing that this build has followed up becomes a part of it. #}
        update {{ events }} set run_id = '{{ invocation_id }}'
        where run_id = {{ tieout.literal(env_var('TIEOUT_LANDING', '')) }} or feed in ('{{ endings | join("', '") if flags.WHICH != 'test' }}') and feed || run_id in (
            select feed || {{ tieout.last_by('run_id', 'happened_at') }} from {{ events }} where run_id not in ('{{ invocation_id }}', {{ tieout.literal(env_var('TIEOUT_LANDING', '')) }})
            group by feed having {{ tieout.last_by('event', 'happened_at') }} = 'landed'
        );
        insert into {{ events }} (feed, run_id, event, message, happened_at) values
        {%- for ending in logged %}
            (nullif('{{ ending.feed }}', ''), '{{ invocation_id }}', '{{ ending.event }}', nullif({{ tieout.literal(ending.message) }}, ''), {{ tieout.this_moment() }}){{ ',' if not loop.last }}
        {%- endfor %}
    {% endset %}
    {% do (run_query(log_endings) if logged, tieout.count_breaks(results) if flags.WHICH != 'test' and 'open_items' in tables) %}
    {{ return('') if not logged }}
    {% do log('tieout: this build took what had landed. New files need `tieout land` first.', info=true) if flags.WHICH in ('build', 'run') and not (tieout.dialect().runs_python or env_var('TIEOUT_LANDING', '')) %}
    {% for ending in endings.values() if ending.get('is_test') %}{% do log('tieout: ' ~ ending.message, info=true) %}{% endfor %}
    {% do tieout.export_state() if '_state' in tables %}
    {% set notice = tieout.blocking_notice(endings) | trim if flags.WHICH != 'test' %}
    {{ return(tieout.fail(notice) if notice else '') }}
{% endmacro %}

{#- The blocking findings of some feeds, in words. Python knows this text by its headings. -#}
{% macro blocking_notice(feeds) %}
    {% set blocking %}
        select distinct case when findings.delivery_id is null then 'Open items block the build.' else 'Quarantined deliveries need a decision.' end,
            findings.feed, kind, concat_ws(' ', file_name, findings.detail), {{ tieout.for_target('next_command') }}, source_order
        from {{ tieout.ops('_findings') }} as findings left join {{ tieout.ops('_deliveries') }} as deliveries on findings.delivery_id = deliveries.delivery_id
        where is_blocking order by 1, 2, source_order
    {% endset %}
    {%- for heading, feed, kind, detail, command, _ in run_query(blocking) if feed in feeds %}
        {{- heading ~ '\n' if loop.changed(heading) }}{{ feed }}: {{ kind }}: {{ detail }}{{ '\n  Next: ' ~ command if command }}{{ '\n' if not loop.last }}
    {%- endfor -%}
{% endmacro %}

{#- By feed: `failed` with the first error, `published` if its table was built, or else `ended`. Results that are no feed's failure go to `others`. -#}
{% macro feed_endings(results, others) %}
    {% set feeds, endings = tieout.declarations() | map(attribute='name') | list, {} %}
    {% for result in results if result.status != 'skipped' %}
        {% set node, failed, is_test = result.node, result.status in ('error', 'fail'), result.node.resource_type == 'test' %}
        {% set prefix, _, name = node.name.partition('_') %}
        {% if is_test %}
            {% set owners = [node.test_metadata.kwargs.get('feed')] if node.test_metadata and failed else [] %}
        {% elif node.name in ('tieout_ledgers', 'tieout_target', 'tieout_feeds') %}
            {% set owners = feeds if failed else [] %}
        {% else %}
            {% set owners = [name] if prefix in ('landed', 'stg', 'snap', 'fct', 'dim') or (failed and prefix in ('rejected', 'held', 'audit')) else [] %}
        {% endif %}
        {% do others.append(result) if not (failed and owners | select('in', feeds) | list) %}
        {% for owner in owners if owner in feeds and endings.setdefault(owner, {'feed': owner, 'event': 'ended', 'message': ''}).event != 'failed' %}
            {% set what = node.test_metadata.name ~ ' on ' ~ node.attached_node.split('.')[-1] if is_test else node.name %}
            {% do endings[owner].update(event='published') if prefix in ('fct', 'dim') %}
            {% do endings[owner].update(event='failed', is_test=is_test, message=what ~ ': ' ~ result.message ~ ('. ' ~ tieout.mending_advice(owner) if is_test else '')) if failed %}
        {% endfor %}
    {% endfor %}
    {{ return(endings) }}
{% endmacro %}

{#- Events of no feed, whose message starts with the node's id. A node that `failed` is `mended` once it has succeeded or is gone. -#}
{% macro node_endings(results, has_items) %}
    {% set events, succeeded = [], {} %}
    {% for result in results %}
        {% do succeeded.update({result.node.unique_id: result.status not in ('error', 'fail', 'partial success')}) %}
        {% do events.append({'feed': '', 'event': 'failed', 'message': result.node.unique_id ~ ': ' ~ result.message}) if not succeeded[result.node.unique_id] %}
    {% endfor %}
    {#- `graph` has no unit tests, so one is gone only if a build of everything did not run it. dbt lists a hook only when it fails. -#}
    {% set narrowing = ['select', 'exclude', 'selector', 'resource_types', 'exclude_resource_types'] %}
    {% set is_whole = flags.WHICH == 'build' and not invocation_args_dict.items() | selectattr(0, 'in', narrowing) | selectattr(1) | list %}
    {% for id in (run_query("select split_part(detail, ': ', 1) from " ~ tieout.ops('open_items') ~ " where kind = 'RUN_FAILED'").columns[0].values() if has_items else []) %}
        {% set is_gone = is_whole if id.startswith('unit_test.') else id not in graph.nodes or id.startswith('operation.') or graph.nodes[id].config.materialized == 'ephemeral' %}
        {% do events.append({'feed': '', 'event': 'mended', 'message': id}) if succeeded.get(id, is_gone) %}
    {% endfor %}
    {{ return(events) }}
{% endmacro %}

{#- A `command`, in SQL, for this target. dbt does not tell its default, so any target that was chosen is named. -#}
{% macro for_target(command) -%}
    {{- return(command) if not invocation_args_dict.get('target') -}}
    {%- set word = target.name if modules.re.fullmatch('[\\w.-]+', target.name) else "'" ~ target.name | replace("'", "'\\''") ~ "'" -%}
    case when {{ command }} like '% --target %' then {{ command }} else {{ command }} || {{ tieout.literal(' --target ' ~ word) }} end
{%- endmacro %}
