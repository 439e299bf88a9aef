{#- A key's half-open ranges are never empty and never overlap. -#}
{% test no_overlapping_versions(model, feed=none, key=[], effective_from='effective_from', effective_to='effective_to') %}
    {% if feed %}
        {% set feed = tieout.feed(feed) %}
        {{ tieout.if_checked_whole(feed, tieout.no_overlapping_versions(tieout.versions(feed, model), tieout.key_names(feed))) }}
    {% else %}
        {{ tieout.needs('no_overlapping_versions', {'key': key}) }}
        {{ tieout.no_overlapping_versions(model, tieout.listed(key), effective_from, effective_to) }}
    {% endif %}
{% endtest %}
