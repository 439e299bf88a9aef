-- Runs of days, by delivery. They travel as one JSON text, which is far quicker than binding each value.
select
    unnest(
        from_json(
            {{ rows | literal }},
            '[{"delivery_id": "varchar", "age": "integer", "is_whole": "boolean",
               "first_day": "date", "last_day": "date"}]'
        ),
        max_depth := 2
    )
