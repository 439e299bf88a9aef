{#-
    The `loaded_at_query` of the source tieout.schedule: the present, or the moment at which a feed
    became overdue. A file that waits in the inbox has come, though no build has landed it yet.
-#}
{% macro freshness_query() %}
    {% set overdue = [] %}
    {% if execute and tieout.has_ledgers() %}
        {% set late = "select * from " ~ tieout.ops('_schedule') ~ " where overdue_at < " ~ tieout.this_moment() %}
        {% for feed in run_query(late) %}
            {% set waiting %}
                select count(*)
                from glob({{ tieout.literal(feed['files'] or '') }}) as inbox
                anti join {{ tieout.ops('_deliveries') }} as landed on contains(landed.file_name, parse_filename(inbox.file))
                where not regexp_matches(inbox.file, {{ tieout.literal(feed['not_deliveries']) }})
            {% endset %}
            {% if not feed['files'] or not run_query(waiting)[0][0] %}
                {% do overdue.append(feed['overdue_at']) %}
                {% do log(feed['feed'] ~ " has been overdue since " ~ feed['overdue_at'] ~ " UTC. Check the sender's credentials and disk first.", info=true) %}
            {% endif %}
        {% endfor %}
    {% endif %}
    select {{ "timestamp '" ~ overdue | min ~ "' - interval 1 minute" if overdue else tieout.this_moment() }}
{% endmacro %}
