{#- The table has every key that `compare_model`, or the feed's archived evidence, has, and no other. -#}
{% test keys_agree(model, feed=none, compare_model=none, key=[]) %}
    {% if feed %}
        {% set feed = tieout.feed(feed) %}
        {{ tieout.if_checked_whole(feed, tieout.test_rows_agree(tieout.live_rows(feed, model), tieout.all_winners(feed), feed.key_names)) }}
    {% else %}
        {{ tieout.needs('keys_agree', {'compare_model': compare_model, 'key': key}) }}
        {% set keys = '(select distinct ' ~ tieout.listed(key) | join(', ') ~ ' from ' %}
        {{ tieout.test_rows_agree(keys ~ model ~ ' as actual)', keys ~ compare_model ~ ' as expected)', tieout.listed(key)) }}
    {% endif %}
{% endtest %}
