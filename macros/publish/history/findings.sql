{#- What the publish log compares of a version. The hash only counts changes and is never stored. -#}
{% macro version_figures(feed) -%}
    {{ feed.name }}_key as _id, _key, hash({{ tieout.hashed(feed.columns) }}, effective_to, version_number) as _values
{%- endmacro %}


{#- The keys that came in and whose versions stayed as they were. -#}
{% macro unchanged_keys(feed) -%}
    (
        select count(distinct _key)
        from {{ tieout.part('records', feed.name) }}
        anti join (
            select coalesce(new._key, old._key) as _key
            from tieout_after as new
            full join tieout_before as old on new._id = old._id
            where old._values is distinct from new._values
        ) using (_key)
        where _outcome = 'loaded' and not _is_deleted and _load_id in (
            select load_id from ({{ tieout.loads(feed, 'published') }})
            where is_in_force and not was_in_force and is_attempt and {{ tieout.step(feed, 'published', 'from_step') }} > 0
        )
    )
{%- endmacro %}


{% macro dimension_findings(feed) %}
    {% if feed.updated_at %}
        insert into {{ tieout.ops('_findings') }}
        select
            '{{ feed.name }}', 'published', 'RESTATED_WITHOUT_TIMESTAMP', false, _delivery_id, count(*), null,
            'changed rows without moving {{ feed.updated_at[0].name }}, such as ' || min(concat_ws(', ', {{ tieout.names(feed.key) }}))
                || '. Their versions start with this delivery.',
            null
        from {{ tieout.part('snap', feed.name) }}
        where _step > {{ tieout.step(feed, 'published', 'from_step') }}
            and _is_restated
            and dbt_valid_to is null
            and _version_id in (select _id from tieout_after anti join tieout_before using (_id))
        group by _delivery_id;
    {% endif %}
{% endmacro %}
