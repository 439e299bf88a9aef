-- Each fault gives way to its hint. They travel as one JSON text, which is far quicker than binding each.
update {{ typed }} as outcomes
set _hint = hints.hint
from (
    select
        unnest(from_json({{ rows | literal }}, '[{"fault": "varchar", "hint": "varchar"}]'), max_depth := 2)
) as hints
where outcomes._hint = hints.fault
