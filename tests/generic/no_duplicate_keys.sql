{#- No two rows share a key. A null part matches a null part. -#}
{% test no_duplicate_keys(model, feed=none, key=[]) %}
    {% if feed %}
        {% set feed = tieout.feed(feed) %}
        {% set key = [feed.name ~ '_key'] if feed.is_history else tieout.key_names(feed) %}
        {{ tieout.if_checked_whole(feed, tieout.no_duplicate_keys(model, key)) }}
    {% else %}
        {{ tieout.needs('no_duplicate_keys', {'key': key}) }}
        {{ tieout.no_duplicate_keys(model, tieout.listed(key)) }}
    {% endif %}
{% endtest %}
