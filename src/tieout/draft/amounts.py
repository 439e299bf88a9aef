"""Propose an amount that the file does not spell out, and a running balance."""

from collections.abc import Callable
from dataclasses import replace

from tieout.currencies import CURRENCIES
from tieout.draft.cells import in_sql
from tieout.draft.names import has_word
from tieout.draft.result import Draft, DraftColumn, Setting, Value, likeliest
from tieout.draft.sample import SampleColumn
from tieout.reading.amounts import LOOKALIKES, STANDING_FOR
from tieout.sql import literal

_DEBITS = "debit withdrawal out dr soll"
_CREDITS = "credit deposit in cr haben"
_BALANCES = "balance bal saldo solde"
_MINOR_UNITS = "cent minor pence pennies"
_SIGNS = (
    *(("c", "d"), ("cr", "dr"), ("credit", "debit"), ("crdt", "dbit")),
    *(("h", "s"), ("bij", "af"), ("+", "-"), ("in", "out")),
)
"""The words for money that comes in, and for money that goes out."""
_WITHOUT_CENTS = ("CLP", "ISK", "JPY", "KRW", "PYG", "UGX", "VND", "XAF", "XOF")

Sample = dict[str, SampleColumn]


def with_amount(draft: Draft, sample: Sample) -> Draft:
    """With a column that has `from`, as the total in place of those that it is worked out from."""
    totals = list(likeliest(draft.settings).get("totals", []))
    signed = _of_a_sign(totals, sample)
    found = _of_two_columns(draft, sample) or signed or _of_cents(draft, totals, sample)
    if not found:
        return draft
    inputs, setting = found
    taken = {column.name.replace("_", "") for column in draft.columns}
    name = next(
        n for n in ("amount", "net_amount", "worked_out") if n.replace("_", "") not in taken
    )
    types = [c.data_type for c in draft.columns if c.name in inputs and "decimal" in c.data_type]
    data_type = max(types, key=lambda t: int(t[:-1].partition(",")[2]), default="decimal(18,2)")
    columns = [
        replace(c, data_type=data_type, comment=None)
        if c.name in inputs and not sample[c.name].values
        else c
        for c in draft.columns
    ]
    totals = [name, *(total for total in totals if total not in inputs)]
    settings = draft.settings | {"totals": Setting(totals, "Their sums must tie out.")}
    if found is signed:
        condition = f"{name} is null and {in_sql(inputs[0])} is not null"
        settings["reject"] = Setting({"UNKNOWN_SIGN": condition})
    derived = DraftColumn(name, data_type, {"from": setting})
    return replace(draft, settings=settings, columns=[*columns, derived])


def with_currency(draft: Draft, sample: Sample) -> Draft:
    """A column of currency codes. If it holds only one, its name must say what it is."""
    found = []
    for column in (c for c in draft.columns if c.data_type == "varchar" and c.name in sample):
        codes = {value.upper() for value in sample[column.name].values}
        is_named = has_word(column.name, "currency ccy")
        if codes and codes <= CURRENCIES and (is_named or len(codes) > 1):
            found.append((column, is_named))
    if not (found and likeliest(draft.settings).get("totals")):
        return draft
    names = [column.name for column, _ in found]
    setting = Setting.ask("Which column names the currency of the totals?", [*names, "none"])
    if len(found) == 1 and found[0][1]:
        setting = Setting(names[0], "Totals are kept per currency.")
    for column, _ in found:
        if not all(map(str.isupper, sample[column.name].values)):
            column.settings.setdefault("fold", Setting("upper"))
    return replace(draft, settings=draft.settings | {"currency": setting})


def with_balance(draft: Draft, holds: Callable[[Draft], bool]) -> Draft:
    """A balance that runs in one way only also settles how the amount is worked out."""
    totals = likeliest(draft.settings).get("totals", [])
    names = [c.name for c in draft.columns if _is_exact(c) and has_word(c.name, _BALANCES)]
    others = [total for total in totals if total not in names]
    for name in names[:2]:
        for total in others[:3]:
            settings = draft.settings | {
                "totals": replace(draft.settings["totals"], value=others),
                "balance": Setting({name: total}, "Each line follows from its neighbour."),
            }
            options = _each_answer(replace(draft, settings=settings), total)
            if fitting := [option for option in options if holds(option)]:
                return replace(draft, settings=settings) if fitting[1:] else fitting[0]
    return draft


def _each_answer(draft: Draft, total: str) -> list[Draft]:
    *columns, last = draft.columns
    if last.name != total or "from" not in last.settings or not last.settings["from"].choices:
        return [draft]
    return [
        replace(draft, columns=[*columns, replace(last, settings={"from": Setting(choice)})])
        for choice in last.settings["from"].choices
    ]


def _of_two_columns(draft: Draft, sample: Sample) -> tuple[list[str], Setting] | None:
    """They are the two sides of one amount if no record has both."""
    amounts = [c.name for c in draft.columns if _is_exact(c) or not sample[c.name].values]
    debits, credits = ([n for n in amounts if has_word(n, words)] for words in (_DEBITS, _CREDITS))
    if len(debits) != 1 or len(credits) != 1 or debits == credits:
        return None
    debit, credit = sample[debits[0]], sample[credits[0]]
    filled = [list(map(_is_not_zero, column.cells)) for column in (debit, credit)]
    if any(map(all, zip(*filled, strict=True))) or not any(map(any, filled)):
        return None
    out, into = (f"coalesce({in_sql(column.name)}, 0)" for column in (debit, credit))
    is_signed = any(filled[0]) and all(map(_is_negative, filter(_is_not_zero, debit.values)))
    choices: list[Value] = [f"{into} - {out}", f"{out} - {into}"]
    choices = [f"{into} + {out}", f"-{out} - {into}"] if is_signed else choices
    question = f"Which counts as positive, {credit.name} or {debit.name}?"
    return [debit.name, credit.name], Setting.ask(question, choices)


def _of_a_sign(totals: list[str], sample: Sample) -> tuple[list[str], Setting] | None:
    unsigned = [
        name
        for name in totals
        if not has_word(name, f"{_BALANCES} qty quantity units hours")
        and not any(map(_is_negative, sample[name].values))
    ]
    for column in sample.values() if unsigned else ():
        seen = {cell.lower() for cell in column.cells if cell}
        is_named = has_word(column.name, "sign dc cd debit credit dr cr indicator direction")
        for words in _SIGNS:
            if seen == set(words) or (seen and seen < set(words) and is_named):
                amount, case = in_sql(unsigned[0]), f"case lower({in_sql(column.name)})"
                choices: list[Value] = [
                    f"{case} when {literal(plus)} then {amount} when {literal(minus)} then -{amount} end"
                    for plus, minus in (words, words[::-1])
                ]
                question = f"Does {column.name} give the sign of {unsigned[0]}, and which way?"
                return unsigned[:1], Setting.ask(question, choices)
    return None


def _of_cents(draft: Draft, totals: list[str], sample: Sample) -> tuple[list[str], Setting] | None:
    """A name may say so. Whole amounts beside a currency leave it open."""
    currency = next((name for name in sample if has_word(name, "currency ccy")), None)
    named = [c.name for c in draft.columns if _is_exact(c) and has_word(c.name, _MINOR_UNITS)]
    whole = [
        name
        for name in totals
        if currency
        and not has_word(name, "qty quantity hours")
        and all(value.lstrip("-").isdigit() for value in sample[name].values)
    ]
    names = named or whole
    if len(names) != 1 or has_word(names[0], "per pct"):
        return None
    amount, unit = in_sql(names[0]), "0.01"
    if currency:
        listed = ", ".join(map(literal, _WITHOUT_CENTS))
        unit = f"if(upper({in_sql(currency)}) in ({listed}), 1, 0.01)"
    question = f"Is {names[0]} in minor units such as cents, or in whole ones?"
    return names, Setting.ask(question, [f"{amount} * {unit}", amount])


def _is_exact(column: DraftColumn) -> bool:
    return column.data_type.startswith(("decimal", "bigint")) and "from" not in column.settings


def _is_not_zero(cell: str | None) -> bool:
    return any(char in "123456789" for char in cell or "")


def _is_negative(cell: str) -> bool:
    return any(mark in cell.translate(str.maketrans(LOOKALIKES, STANDING_FOR)) for mark in "-(")
