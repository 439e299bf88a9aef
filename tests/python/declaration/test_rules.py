import pytest

from tieout.declaration.validate import validate


@pytest.mark.parametrize(
    "rule",
    [
        "amount < 0 -- refunds come in another feed",
        "\"order\" > 1 and id in ('a', 'now', ');')",
        "year(day) = 2020 or day + 1 > date_trunc('month', changed)",
        "age(changed, day) > interval 1 day",
        "changed at time zone 'UTC' at time zone 'Europe/Paris' > '2026-01-01'",
        "nullif(split_part(id, '-', 1), '') is null or id.upper() = 'A'",
        "list_filter([1, 2], lambda n: n > amount) = []",
        "case when weight between 1 and 2 then true end",
        "user = 'root'",
    ],
)
def test_a_sound_rule_is_kept_as_written(declare, rule):
    [feed] = validate([declare(reject={"ODD": rule}, columns={"user": "varchar"})])
    assert feed.reject == {"ODD": rule}


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        ("changed > now()", "now() depends on the clock"),
        ("day > CURRENT_DATE", "current_date depends on the clock"),
        ("day > today()", "today() depends"),
        ("changed > localtimestamp", "localtimestamp depends"),
        ("age(changed) > interval 1 day", "age() depends"),
        ("changed.age() > interval 1 day", "age() depends"),
        ("changed > ago(interval 1 day)", "ago() depends"),
        ("random() < 0.5", "random() depends"),
        ("id = uuid()::varchar", "uuid() depends"),
        ("id = getvariable('x')", "getvariable() depends"),
        ("id = current_setting('TimeZone')", "current_setting() depends"),
        ("id = getenv('USER')", "getenv() depends"),
        ("id = user", "user depends"),
        ("changed > 'now'::timestamp", "'now' depends"),
        ("day > 'today'", "'today' depends"),
        ("changed > timestamptz '2026-01-01'", "depends on the machine"),
        ("to_timestamp(seq)::date = day", "depends on the machine"),
        ("day > '2026-13-01'", "'2026-13-01' is not a valid date"),
        ("id in (select 'a')", "a subquery"),
        ("row_number() over () > 1", "a window function"),
        ("count(*) > 1", "count() is an aggregate"),
        ("columns(*) is null", "a star"),
        ("amount > ?", "a parameter"),
        ("unnest([true])", "UNNEST"),
        ("amount < 0; select 1", "more than one"),
        ("amount < 0) or (true", "brackets"),
        ("(amount < 0", "brackets"),
        ("order > 1", "double quotes"),
        ("amount", "gives decimal(18,2)"),
        ("amont < 0", "Did you mean amount?"),
        ("lenght(id) > 1", '"length"'),
    ],
)
def test_an_unsound_rule_is_refused(declare, faults, rule, advice):
    [fault] = faults(declare(exclude={"ODD": rule}))
    assert fault.startswith("models/feeds.yml: feed orders, exclude.ODD: ")
    assert advice in fault
