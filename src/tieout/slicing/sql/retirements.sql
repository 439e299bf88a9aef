-- The rows to store beside the new records. A marker keeps the key and totals of the record that it retires.
with loads as (
    select
        unnest(
            from_json({{ rows | literal }}, '[{"delivery_id": "varchar", "load_id": "integer"}]'),
            max_depth := 2
        )
),

unnumbered as (
    select * from {{ outcomes }}
    where false
    union all by name
    select
        * exclude (_is_row, _place),
        false as _is_future,
        true as _is_deleted,
        true as _is_ranked,
        case when _is_row then 'HAD_A_ROW' end as _reasons,
        'retired' as _outcome
    from {{ markers }}
    {%- if copied %}
    union all by name
    select * exclude (_load_id) from {{ copied }}
    where
        _outcome <> 'retired'
        or _key not in (select touched._key from {{ touched }} as touched)
    {%- endif %}
)

select
    unnumbered.*,
    loads.load_id as _load_id
from unnumbered
inner join loads on unnumbered._delivery_id = loads.delivery_id
