{#- The keys that came in and whose versions stayed as they were. -#}
{% macro unchanged_keys(feed, after) -%}
    (
        select count(distinct _key)
        from {{ tieout.part('records', feed.name) }}
        where _outcome = 'loaded'
            and not _is_deleted
            and _load_id in (select load_id from ({{ tieout.new_loads(feed, 'published:next') }}) where is_attempt)
            and _key not in (
                select coalesce(new._key, old._key)
                from {{ after }} as new
                full join {{ tieout.scratch(feed, 'replaced') }} as old on new._id = old._id
                where coalesce({{ tieout.is_changed() }}, true)
            )
    )
{%- endmacro %}


{% macro dimension_findings(feed, intent, after) %}
    {% if feed.updated_at %}
        {% call statement('dimension_findings') %}
            insert into {{ tieout.ops('_findings') }}
            select
                '{{ feed.name }}', 'published', 'RESTATED_WITHOUT_TIMESTAMP', false, _delivery_id, count(*), null,
                'changed rows without moving {{ feed.updated_at[0].name }}, such as ' || min({{ tieout.key_in_words(feed) }})
                    || '. Their versions start with this delivery.',
                null
            from {{ tieout.part('snap', feed.name) }}
            where _step > {{ intent.from_step }}
                and _is_restated
                and dbt_valid_to is null
                and _version_id in (select _id from {{ after }})
                and _version_id not in (select _id from {{ tieout.scratch(feed, 'replaced') }})
            group by _delivery_id
        {% endcall %}
    {% endif %}
{% endmacro %}
