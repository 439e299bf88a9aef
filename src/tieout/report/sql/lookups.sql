-- A few facts with the version that they found: those that found none, and then the newest.
select
    {%- for name in labels %}
    facts.{{ name | quoted }} as _label_{{ loop.index }},
    {%- endfor %}
    {%- for name in feed.lookups[history] %}
    facts.{{ name | quoted }} as _member_{{ loop.index }},
    {%- endfor %}
    {%- for name in groups %}
    versions.{{ name | quoted }} as _group_{{ loop.index }},
    {%- endfor %}
    {{ moment }} as _moment,
    facts.{{ history }}_match as _match,
    versions.version_number
from {{ table }} as facts
left join {{ dimension }} as versions on facts.{{ history }}_key = versions.{{ history }}_key
order by
    case when facts.{{ history }}_match = 'matched' then 1 else 0 end asc,
    _moment desc nulls last, facts._delivery_id asc, facts._line asc
limit {{ most.examples }}
