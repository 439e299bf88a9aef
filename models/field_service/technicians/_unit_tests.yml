# dbt cannot unit-test a snapshot. tests/python/builds/test_written_out.py covers snap_technicians.
unit_tests:
  - name: a_record_comes_into_force_unless_it_is_outranked_by_then
    model: stg_technicians
    description: >
      Load 1 is published and load 2 is new. T-1 moves, T-2 is restated under its old date, and so is
      T-3 but after a later move. T-4 is rejected, T-5 is dated ahead, and T-6 is untouched.
    overrides:
      macros:
        tieout.after_landing: nothing
        tieout.contested: "(values ('T-2', true), ('T-3', true)) as contested (_key, _is_replayed)"
    given:
      - input: source('landed', 'loads')
        format: sql
        rows: |
          select *, 'technicians' as feed, 'staged' as stage, true as is_in_force, start_at + interval '1' day as end_at
          from (values (1, 1, true, timestamp '2026-03-01 00:00:00'), (2, 2, false, timestamp '2026-03-10 00:00:00'))
              as loads (load_id, source_order, was_in_force, start_at)
      - input: source('landed', 'records_technicians')
        format: csv
        rows: |
          _load_id,_key,technician_id,region,since,_updated_at,_outcome,_is_future
          2,T-1,T-1,South,2026-03-09,2026-03-09 00:00:00,loaded,false
          1,T-2,T-2,North,2026-01-01,2026-01-01 00:00:00,loaded,false
          2,T-2,T-2,East,2026-01-01,2026-01-01 00:00:00,loaded,false
          1,T-3,T-3,North,2026-01-01,2026-01-01 00:00:00,loaded,false
          1,T-3,T-3,West,2026-02-01,2026-02-01 00:00:00,loaded,false
          2,T-3,T-3,East,2026-01-01,2026-01-01 00:00:00,loaded,false
          2,T-4,T-4,East,2026-03-09,2026-03-09 00:00:00,rejected,false
          2,T-5,T-5,East,2026-04-01,2026-04-01 00:00:00,held,true
          1,T-6,T-6,East,2026-01-01,2026-01-01 00:00:00,loaded,false
    expect:
      format: csv
      rows: |
        technician_id,region,_version_time,_is_restated
        T-1,South,2026-03-09 00:00:00,false
        T-2,North,2026-01-01 00:00:00,false
        T-2,East,2026-03-10 00:00:00,true
        T-3,North,2026-01-01 00:00:00,false
        T-3,West,2026-02-01 00:00:00,false

  - name: beliefs_become_ranges
    model: dim_technicians
    description: A repeated region opens no version, and neither does one that is no longer believed.
    overrides:
      macros: {is_incremental: false}
    given:
      - input: ref('snap_technicians')
        format: csv
        rows: |
          technician_id,region,_version_time,_is_withdrawn,dbt_valid_to
          T-1,North,2026-01-01 00:00:00,false,
          T-1,North,2026-01-15 00:00:00,false,
          T-1,East,2026-02-01 00:00:00,false,2026-03-05 00:00:00
          T-1,West,2026-02-15 00:00:00,true,
          T-1,South,2026-03-01 00:00:00,false,
          T-2,,2026-01-01 00:00:00,false,
    expect:
      format: csv
      rows: |
        technician_id,region,version_number,effective_from,effective_to,is_current
        T-1,North,1,2026-01-01 00:00:00,2026-03-01 00:00:00,false
        T-1,South,2,2026-03-01 00:00:00,9999-12-31 00:00:00,true
        T-2,,1,2026-01-01 00:00:00,9999-12-31 00:00:00,true
        ,,,,,false

  - name: a_late_version_splits_the_one_that_stood
    model: dim_technicians
    description: Step 2 brings T-1's move to West. The first version and T-2 are not written again.
    overrides:
      macros: {is_incremental: true, tieout.goes_on: true, tieout.step: 1}
    given:
      - input: ref('snap_technicians')
        format: csv
        rows: |
          _key,technician_id,region,_version_time,_is_withdrawn,_step
          T-1,T-1,East,2025-01-01 00:00:00,false,1
          T-1,T-1,North,2026-01-01 00:00:00,false,1
          T-1,T-1,West,2026-02-01 00:00:00,false,2
          T-1,T-1,South,2026-03-01 00:00:00,false,1
          T-2,T-2,East,2026-01-01 00:00:00,false,1
      - input: this
        format: sql
        rows: |
          select
              *, technician_id as _key, cast(null as uuid) as technicians_key, cast(null as date) as since,
              '' as _delivery_id, '' as _file_name, 2 as _line
          from (values
              ('T-1', 'East', 1, timestamp '2025-01-01 00:00:00', timestamp '2026-01-01 00:00:00'),
              ('T-1', 'North', 2, timestamp '2026-01-01 00:00:00', timestamp '2026-03-01 00:00:00'),
              ('T-1', 'South', 3, timestamp '2026-03-01 00:00:00', timestamp '9999-12-31 00:00:00'),
              ('T-2', 'East', 1, timestamp '2026-01-01 00:00:00', timestamp '9999-12-31 00:00:00')
          ) as versions (technician_id, region, version_number, effective_from, _next_from)
    expect:
      format: csv
      rows: |
        technician_id,region,version_number,effective_from,effective_to
        T-1,North,2,2026-01-01 00:00:00,2026-02-01 00:00:00
        T-1,West,3,2026-02-01 00:00:00,2026-03-01 00:00:00
        T-1,South,4,2026-03-01 00:00:00,9999-12-31 00:00:00
