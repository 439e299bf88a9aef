unit_tests:
  - name: the_top_ranked_record_decides_a_work_order
    model: stg_work_orders
    description: >
      Load 1 is published and the others are new. WO-1 is corrected, WO-2 comes late with an older
      record, WO-3 is corrected badly, WO-4 is dated ahead, WO-5 is untouched, and WO-6 and WO-7 tie.
    overrides:
      macros:
        tieout.after_landing: nothing
        tieout.contested: "(values ('WO-2', true), ('WO-6', false)) as contested (_key, _is_replayed)"
    given:
      - input: source('landed', 'loads')
        format: sql
        rows: |
          select *, 'work_orders' as feed, 'staged' as stage, timestamp '2026-03-10 00:00:00' as end_at
          from (values (1, 1, true, true), (2, 2, false, true), (3, 3, false, true), (4, 4, true, false))
              as loads (load_id, source_order, was_in_force, is_in_force)
      - input: source('landed', 'records_work_orders')
        format: csv
        rows: |
          _load_id,_key,work_order_id,updated_at,ingest_id,revenue,_outcome,_is_future,_is_ranked,_is_deleted
          1,WO-1,WO-1,2026-03-01 09:00:00,1,100.00,loaded,false,true,false
          2,WO-1,WO-1,2026-03-02 09:00:00,2,110.00,loaded,false,true,false
          4,WO-1,WO-1,2026-03-09 09:00:00,3,999.00,loaded,false,true,false
          1,WO-2,WO-2,2026-03-05 09:00:00,4,200.00,loaded,false,true,false
          2,WO-2,WO-2,2026-03-04 09:00:00,5,190.00,loaded,false,true,false
          2,WO-3,WO-3,2026-03-01 09:00:00,6,300.00,loaded,false,true,false
          3,WO-3,WO-3,2026-03-02 09:00:00,7,-300.00,rejected,false,true,false
          2,WO-4,WO-4,2026-03-08 09:00:00,8,400.00,held,true,true,false
          3,WO-4,WO-4,2026-04-01 09:00:00,9,410.00,held,true,true,false
          1,WO-5,WO-5,2026-03-01 09:00:00,10,500.00,loaded,false,true,false
          2,WO-6,WO-6,2026-03-01 09:00:00,12,610.00,loaded,false,true,false
          3,WO-6,WO-6,2026-03-01 09:00:00,11,600.00,loaded,false,true,false
          2,WO-7,WO-7,2026-03-01 09:00:00,13,700.00,loaded,false,true,false
          3,WO-7,WO-7,2026-03-01 09:00:00,13,710.00,loaded,false,true,false
    expect:
      format: csv
      rows: |
        work_order_id,revenue
        WO-1,110.00
        WO-2,200.00
        WO-4,400.00
        WO-6,610.00
        WO-7,710.00

  - name: a_work_order_takes_its_technician_as_of_the_day
    model: fct_work_orders
    overrides:
      macros: {is_incremental: false}
    given:
      - input: ref('stg_work_orders')
        format: csv
        rows: |
          work_order_id,technician_id,service_date
          WO-1,T-07,2026-03-02
          WO-2,T-07,2026-03-03
          WO-3,T-07,2025-12-31
          WO-4,T-99,2026-03-02
      - input: ref('dim_technicians')
        format: csv
        rows: |
          technicians_key,technician_id,version_number,effective_from,effective_to
          00000000-0000-0000-0000-000000000001,T-07,1,2026-01-01 00:00:00,2026-03-03 00:00:00
          00000000-0000-0000-0000-000000000002,T-07,2,2026-03-03 00:00:00,9999-12-31 00:00:00
          00000000-0000-0000-0000-000000000000,,,,
    expect:
      format: csv
      rows: |
        work_order_id,technicians_key,technicians_match
        WO-1,00000000-0000-0000-0000-000000000001,matched
        WO-2,00000000-0000-0000-0000-000000000002,matched
        WO-3,00000000-0000-0000-0000-000000000000,no_version
        WO-4,00000000-0000-0000-0000-000000000000,unknown_key
