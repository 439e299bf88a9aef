-- The loads travel as one JSON text, which is far quicker than binding each value.
select
    unnest(
        from_json(
            {{ rows | literal }},
            '[{"load_id": "integer", "delivery_id": "varchar", "is_attempt": "boolean", "repeats": "varchar",
               "expected": "varchar[]", "together": "varchar[]", "retires": "boolean"}]'
        ),
        max_depth := 2
    )
