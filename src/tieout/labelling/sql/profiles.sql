-- By delivery, the figures that the guards judge.
with in_play as (
    select
        _delivery_id,
        count(distinct _key) as distinct_keys
    from {{ outcomes }}
    group by all
),

reasons as (
    select
        _delivery_id,
        split_part(_reasons, ',', 1) as reason,
        sum(records) as records
    from {{ tally }}
    where _outcome = 'rejected'
    group by all
),

commonest as (
    select
        _delivery_id,
        min_by(reason, (-records, reason)) as reason
    from reasons
    group by all
),

whole as (
    select
        _delivery_id,
        sum(if(_is_quiet, records, 0)) as quiet_keys,
        sum(if(_lacks_key, records, 0)) as unreadable_keys,
        min(first_day) as first_business_date,
        max(last_day) as last_business_date,
        list_sort(list_distinct(list(_month::varchar))) as months,
        min(first_line) filter (where _outcome = 'duplicate') as first_duplicate_line,
        sum(if(_tie is not null, records, 0)) as hash_ties,
        sum(if(_tie = 'money', records, 0)) as money_ties,
        coalesce(
            min(first_line) filter (where _tie = 'money'), min(first_line) filter (where _tie = 'hash')
        ) as first_tie_line
    from {{ tally }}
    group by all
)

select
    whole._delivery_id as delivery_id,
    coalesce(in_play.distinct_keys, 0) + whole.quiet_keys as distinct_keys,
    whole.* exclude (_delivery_id),
    commonest.reason as commonest_reject
from whole
left join in_play using (_delivery_id)
left join commonest using (_delivery_id)
