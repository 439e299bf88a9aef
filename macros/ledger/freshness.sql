{#-
    The `loaded_at_query` of the source tieout.schedule: the present, or the moment at which a feed
    became overdue. A file that waits in the inbox has come, though no build has landed it yet.
    Trino cannot look into the inbox, so there only landed files count.
-#}
{% macro freshness_query() %}
    {% set has_ledgers = execute and tieout.has_ledgers() %}
    {% set schedule = {} %}
    {% for row in (run_query('select * from ' ~ tieout.ops('_schedule')) if has_ledgers else []) %}
        {% do schedule.update({row['feed']: row}) %}
    {% endfor %}

    {% set now = modules.datetime.datetime.now(modules.pytz.utc).replace(tzinfo=none) %}
    {% set overdue = [] %}
    {% for declared in tieout.declarations() if declared.settings.get('due') %}
        {% set known = schedule.get(declared.name) %}
        {% set since = known['overdue_at'] if known else now %}
        {% set files = declared.settings.get('files', '') if target.type == 'duckdb' else '' %}
        {% set folder = tieout.unglobbed(tieout.project_folder()) %}
        {% set waiting %}
            select count(*)
            from glob({{ tieout.literal(files if files.startswith('/') else folder ~ '/' ~ files) }}) as inbox
            {% if known %}
            anti join {{ tieout.ops('_deliveries') }} as landed on contains(landed.file_name, parse_filename(inbox.file))
            where not regexp_matches(inbox.file, {{ tieout.literal(known['not_deliveries']) }})
            {% endif %}
        {% endset %}
        {% if since and since <= now and not (files and run_query(waiting)[0][0]) %}
            {% do overdue.append(since) %}
            {% do log(
                declared.name ~ (' has been overdue since ' ~ since ~ ' UTC.' if known else ' is overdue: it has had no delivery.')
                ~ " Check the sender's credentials and disk first.", info=true
            ) %}
        {% endif %}
    {% endfor %}
    select timestamp '{{ (overdue + [now]) | min }}'{{ " - interval '2' minute" if overdue }}
{% endmacro %}
