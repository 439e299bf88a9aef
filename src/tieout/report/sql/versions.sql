-- The last four versions of the keys that changed most recently.
with changed as (
    select
        _key,
        max(version_number) as _versions
    from {{ table }}
    where _key is not null
    group by _key
    order by least(max(version_number), 2) desc, max(effective_from) desc, max(_line) asc, _key asc
    limit {{ most.examples }}
)

select
    {%- for name in labels %}
    versions.{{ name | quoted }} as _label_{{ loop.index }},
    {%- endfor %}
    {%- for name in groups %}
    versions.{{ name | quoted }} as _group_{{ loop.index }},
    {%- endfor %}
    changed._versions,
    versions.version_number,
    versions.effective_from,
    case when not versions.is_current then versions.effective_to end as effective_to
from {{ table }} as versions
inner join changed on versions._key = changed._key and versions.version_number > changed._versions - 4
