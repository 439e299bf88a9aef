{#- A key has at most one current version, and only a version without an end is current. -#}
{% test one_current_version(model, feed=none, key=[], is_current='is_current', effective_to='effective_to') %}
    {% if feed %}
        {% set feed = tieout.feed(feed) %}
        {{ tieout.if_checked_whole(feed, tieout.one_current_version(tieout.versions(feed, model), tieout.key_names(feed))) }}
    {% else %}
        {{ tieout.needs('one_current_version', {'key': key}) }}
        {{ tieout.one_current_version(model, tieout.listed(key), is_current, effective_to) }}
    {% endif %}
{% endtest %}
