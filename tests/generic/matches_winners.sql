{#- Each fact row, or current version, has the values of its key's top-ranked record. -#}
{% test matches_winners(model, feed) %}
    {% set feed = tieout.feed(feed) %}
    {{ tieout.if_checked_whole(feed, tieout.test_rows_agree(
        tieout.live_rows(feed, model), tieout.all_winners(feed), tieout.steady(feed, feed.columns)
    )) }}
{% endtest %}
