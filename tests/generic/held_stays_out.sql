{#- No published row comes from a record that is still held. -#}
{% test held_stays_out(model, feed) %}
    {% set feed = tieout.feed(feed) %}
    {% set failures %}
        select held._file_name, held._line
        from {{ tieout.waiting(feed, 'published', feed.records) }}
        inner join {{ model }} as published on held._key = published._key
        where (held._delivery_id = published._delivery_id and held._file_name = published._file_name and held._line = published._line)
            {% if feed.updated_at %}
            or row({{ tieout.names(feed.updated_at, 'held.') }}) is not distinct from row({{ tieout.names(feed.updated_at, 'published.') }})
            {% endif %}
    {% endset %}
    {{ tieout.if_checked_whole(feed, failures) }}
{% endtest %}
