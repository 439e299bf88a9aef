{#- The table has every key that `compare_model`, or the feed's archived evidence, has, and no other. -#}
{% test keys_agree(model, feed=none, compare_model=none, key=[]) %}
    {% if feed %}
        {% set feed = tieout.feed(feed) %}
        {{ tieout.if_checked_whole(feed, tieout.unmatched_rows(tieout.live_rows(feed, model), tieout.all_winners(feed), tieout.key_names(feed))) }}
    {% else %}
        {{ tieout.needs('keys_agree', {'compare_model': compare_model, 'key': key}) }}
        {% set keys = 'select distinct ' ~ tieout.listed(key) | join(', ') ~ ' from ' %}
        {{ tieout.unmatched_rows(keys ~ model, keys ~ compare_model, tieout.listed(key)) }}
    {% endif %}
{% endtest %}
