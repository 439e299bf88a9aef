"""The model of a reconciliation, and its page in dbt docs."""

import json

import yaml

from tieout.declaration.feed import Feed, Reconciliation
from tieout.project.words import words_block

_MODEL = """\
-- One row for each value of the match columns at which the two sides do not tie.
-- It is a view, so it follows both. The columns and the tolerance come from the declaration.
{{ config(materialized='view', post_hook="{{ tieout.read_through() }}") }}
{%- set declared = tieout.reconciliation(<ENTRY>) %}

with both_sides as (
    select
        {%- for column in declared.match %}
        {{ column.sql }},
        {%- endfor %}
        {%- for total in declared.totals %}
        cast({{ total.sql }} as decimal(38, 10)) as _here_{{ loop.index }},
        cast(null as decimal(38, 10)) as _there_{{ loop.index }},
        {%- endfor %}
        true as _is_here
    from {{ <OURS>.render() }}

    union all

    -- By way of text, a floating-point amount keeps just the digits that it shows.
    select
        {%- for column in declared.match %}
        {{ column.theirs }} as {{ column.sql }},
        {%- endfor %}
        {%- for total in declared.totals %}
        cast(null as decimal(38, 10)) as _here_{{ loop.index }},
        cast(cast({{ total.theirs }} as varchar) as decimal(38, 10)) as _there_{{ loop.index }},
        {%- endfor %}
        false as _is_here
    from {{ <THEIRS>.render() }}
    where
        false
        {%- for total in declared.totals %}
        or {{ total.theirs }} is not null
        {%- endfor %}
),

-- Grouping, unlike a join, matches null with null.
compared as (
    select
        {{ tieout.names(declared.match) }},
        case
            when bool_and(_is_here) then 'only_here'
            when not bool_or(_is_here) then 'only_there'
            else 'differs'
        end as status
        {%- for total in declared.totals %},
        sum(_here_{{ loop.index }}) as "{{ total.name }}_here",
        sum(_there_{{ loop.index }}) as "{{ total.name }}_there",
        coalesce(sum(_here_{{ loop.index }}), 0)
        - coalesce(sum(_there_{{ loop.index }}), 0) as "{{ total.name }}_difference"
        {%- endfor %}
    from both_sides
    group by {{ tieout.names(declared.match) }}
)

select * from compared
where
    status <> 'differs'
    {%- for total in declared.totals %}
    or abs("{{ total.name }}_difference") > cast('{{ declared.tolerance }}' as decimal(38, 10))
    {%- endfor %}
"""

_SIDES = {
    "here": "The sum of `{ours}` in `fct_{feed}`. Null if it has none.",
    "there": "The sum of the matching amount on the other side. Null if it has none.",
    "difference": "Here less there. A missing side counts as 0.",
}


def breaks_model(feed: Feed, one: Reconciliation) -> str:
    function = "source" if one.reads_source else "ref"
    theirs = f"{function}({', '.join(map(repr, one.other_names))})"
    entry = f"{feed.name!r}, {one.name!r}, {json.dumps(one.other, ensure_ascii=False)}"
    text = _MODEL.replace("<OURS>", f"ref('fct_{feed.name}')")
    return text.replace("<THEIRS>", theirs).replace("<ENTRY>", entry)


def breaks_properties(feed: Feed, one: Reconciliation) -> str:
    columns = dict.fromkeys(one.match, "What the two sides are matched on.")
    columns["status"] = "`only_here`, `only_there`, or `differs` by more than the tolerance."
    for name, total in one.figures.items():
        columns[name] = _SIDES[name.rpartition("_")[2]].format(ours=total, feed=feed.name)
    entry = {
        "name": one.model,
        "description": f"{{{{ doc('tieout_breaks') }}}}\n\n{{{{ doc('{words_block(feed.name)}') }}}}",
        "config": {"docs": {"node_color": "#b3402f"}},
        "columns": [{"name": name, "description": text} for name, text in columns.items()],
    }
    return yaml.safe_dump({"models": [entry]}, sort_keys=False, default_flow_style=None, width=120)
