{#-
    Most of a snapshot repeats the one before. A key is quiet when every delivery of this build has
    one record of it, with the text that was loaded from the anchor, an earlier snapshot. Such a
    record has that same outcome, so it is counted but not staged. All other keys are in play.
-#}
{% macro keys_in_play(feed) %}
    {% set anchor = tieout.value_of(
        "select max(delivery_id) from " ~ tieout.ops('_work') ~ " where is_anchor and feed = '" ~ feed.name ~ "'"
    ) %}
    {% set cells = feed.columns | reject('in', feed.key) | map(attribute='sql') | list %}
    with texts as {{ tieout.materialized(false) }} (
        select _delivery_id, {{ tieout.read_key(feed) }} as _key{% for cell in cells %}, {{ cell }}{% endfor %}
        from {{ tieout.part('landed', feed.name) }} as landed
    )
    {% if anchor %},

    expected as (
        select work.delivery_id as _delivery_id, texts._key{% for cell in cells %}, texts.{{ cell }}{% endfor %}
        from texts, {{ tieout.ops('_work') }} as work
        where texts._delivery_id = '{{ anchor }}' and work.feed = '{{ feed.name }}' and not work.is_anchor
    ),

    found as {{ tieout.materialized(false) }} (
        select * from texts where _delivery_id <> '{{ anchor }}'
    ),

    in_play as (
        select coalesce(found._key, expected._key) as _key
        from found
        full join expected
            on found._key = expected._key
            and found._delivery_id = expected._delivery_id
            {%- for cell in cells %}
            and found.{{ cell }} is not distinct from expected.{{ cell }}
            {%- endfor %}
        where found._key is null or expected._key is null
        union all
        select _key from found group by _delivery_id, _key having count(*) > 1
        union all
        select _key
        from {{ tieout.part('records', feed.name) }}
        where _outcome not in ('loaded', 'absent', 'retired') and _load_id in (
            select load_id from ({{ tieout.loads(feed, 'records') }}) where is_in_force and delivery_id = '{{ anchor }}'
        )
    )

    select distinct _key from in_play where _key is not null
    {% else %}
    select _key from texts limit 0
    {% endif %}
{% endmacro %}


{#- The landed records to stage. Without an anchor, that is all of them. -#}
{% macro records_in_play(feed, landed) -%}
    {%- if feed.is_snapshots -%}
    select *
    from ({{ tieout.keyed(feed, landed) }})
    where not _has_anchor or _landed_key is null or _landed_key in (select _key from {{ tieout.in_play(feed) }})
    {%- else -%}
    select * from {{ landed }}
    {%- endif -%}
{%- endmacro %}


{#- The rest, leaving out the neighbours, which were counted when they were loaded. -#}
{% macro quiet_records(feed) -%}
    select *
    from ({{ tieout.keyed(feed, tieout.part('landed', feed.name)) }})
    where _has_anchor and not _is_neighbour and _landed_key is not null and _landed_key not in (select _key from {{ tieout.in_play(feed) }})
{%- endmacro %}


{% macro keyed(feed, landed) -%}
    select *, {{ tieout.read_key(feed) }} as _landed_key from {{ landed }} as landed
{%- endmacro %}


{% macro in_play(feed) -%}
    {{ tieout.ops('_in_play_' ~ feed.name) }}
{%- endmacro %}
