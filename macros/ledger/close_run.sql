{#-
    After every build: log how each feed ended, leave a copy of the state for `tieout status`,
    and fail the build while a quarantined delivery of one of those feeds waits for a person.
-#}
{% macro close_run(results) %}
    {% if not execute or flags.WHICH not in ('build', 'run', 'snapshot', 'test', 'retry') or flags.EMPTY %}
        {{ return('') }}
    {% endif %}
    {% set endings = tieout.feed_endings(results) %}
    {#- Plain dbt can test feeds on Trino, but it neither builds them nor writes a file. -#}
    {% set is_plain = target.type == 'trino' and adapter.tieout_locally is not defined %}
    {% if not endings or (is_plain and flags.WHICH != 'test') or not tieout.has_ledgers() %}
        {{ return('') }}
    {% endif %}

    {% set log_endings %}
        insert into {{ tieout.ops('_events') }} (feed, run_id, event, message, happened_at) values
        {% for name, ending in endings.items() %}
            ({{ tieout.literal(name) }}, '{{ invocation_id }}', '{{ ending.event }}',
             nullif({{ tieout.literal(ending.message) }}, ''), {{ tieout.this_moment() }}){{ ',' if not loop.last }}
        {% endfor %}
    {% endset %}
    {% do run_query(log_endings) %}
    {% if is_plain or not adapter.get_relation(target.database, tieout.ops_schema(), 'open_items') %}
        {{ return('') }}
    {% endif %}

    {% do (adapter.tieout_locally if target.type == 'trino' else run_query)(tieout.export_state()) %}
    {% set waiting = [] %}
    {% set quarantines %}
        select findings.feed, kind, file_name || ' ' || findings.detail as detail, next_command
        from {{ tieout.ops('_findings') }} as findings
        inner join {{ tieout.ops('_deliveries') }} as deliveries
            on findings.feed = deliveries.feed and findings.delivery_id = deliveries.delivery_id
        where is_blocking
        order by findings.feed, source_order
    {% endset %}
    {% for item in run_query(quarantines) if item['feed'] in endings %}
        {% do waiting.append(item['feed'] ~ ': ' ~ item['kind'] ~ ': ' ~ item['detail'] ~ '\n  Next: ' ~ item['next_command']) %}
    {% endfor %}
    {% if waiting and flags.WHICH != 'test' %}
        {% set notice = tieout.literal('Quarantined deliveries need a decision.\n' ~ waiting | join('\n')) %}
        {{ return('select ' ~ ('fail' if target.type == 'trino' else 'error') ~ '(' ~ notice ~ ')') }}
    {% endif %}
    {{ return('') }}
{% endmacro %}


{#- By feed: `failed` with the first error, `published` if its table was built, or else `ended`. -#}
{% macro feed_endings(results) %}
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
        {% for owner in owners if owner in feeds and endings.get(owner, {}).event != 'failed' %}
            {% if failed %}
                {% set what = node.test_metadata.name ~ ' on ' ~ node.attached_node.split('.')[-1] if node.resource_type == 'test' else node.name %}
                {% do endings.update({owner: {'event': 'failed', 'message': what ~ ': ' ~ result.message}}) %}
            {% else %}
                {% do endings.update({owner: {'event': 'published' if prefix in ('fct', 'dim') else 'ended', 'message': ''}}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(endings) }}
{% endmacro %}
