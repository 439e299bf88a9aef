{#- The `loaded_at_query` of the source tieout.schedule: the present, or the moment at which a feed became overdue. -#}
{% macro freshness_query() %}
    {% set now, overdue = modules.datetime.datetime.now(modules.pytz.utc).replace(tzinfo=none), [] %}
    {% set schedule = run_query('select * from ' ~ tieout.ops('_schedule')).rows if execute and '_schedule' in tieout.ops_tables() else [] %}
    {% for declared in tieout.declarations() if declared.settings.get('due') %}
        {% set known = (schedule | selectattr('feed', 'equalto', declared.name) | list or [none])[0] %}
        {% set since = known.overdue_at if known else now %}
        {% if since and since <= now and not tieout.files_wait(declared.settings.get('files'), known) %}
            {% do overdue.append(since) %}
            {% do log(declared.name ~ (' has been overdue since ' ~ since ~ ' UTC.' if known else ' is overdue: it has had no delivery.')
                ~ " Check the sender's credentials and disk first.", info=true) %}
        {% endif %}
    {% endfor %}
    select timestamp '{{ (overdue + [now]) | min }}'{{ " - interval '2' minute" if overdue }}
{% endmacro %}
