-- The ok deliveries in source order.
select
    unnest(
        from_json(
            {{ rows | literal }}, '[{"delivery_id": "varchar", "place": "integer", "end_at": "timestamp"}]'
        ),
        max_depth := 2
    )
