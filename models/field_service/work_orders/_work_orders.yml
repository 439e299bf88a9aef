models:
  - name: landed_work_orders
    description: "The deliveries that this build works on, as text. One row per record."

  - name: outcomes_work_orders
    description: "The landed records, typed, each with one outcome. A snapshot's unchanged keys are left out."

  - name: judged_work_orders
    description: "Each delivery's verdict, with what every guard found."

  - name: records_work_orders
    description: "The evidence: the records of every accepted delivery. For snapshots, only what changed."

  - name: stg_work_orders
    description: "The clean, deduplicated records that this build publishes."

  - name: rejected_work_orders
    description: "Every rejected record of the ok deliveries, as it was sent, and why it was refused."

  - name: held_work_orders
    description: "Records dated after their delivery that still wait for their time."

  - name: audit_work_orders
    description: "Every record of the ok deliveries, with its file, line and outcome."
    data_tests:
      - tieout.records_accounted_for: {name: records_accounted_for_work_orders, arguments: {feed: "work_orders"}}

  - name: fct_work_orders
    description: "One row per live key: its top-ranked record over all deliveries."
    data_tests:
      - tieout.control_total: {name: control_total_work_orders, arguments: {feed: "work_orders"}}
      - tieout.no_duplicate_keys: {name: no_duplicate_keys_work_orders, arguments: {feed: "work_orders"}}
      - tieout.keys_agree: {name: keys_agree_work_orders, arguments: {feed: "work_orders"}}
      - tieout.matches_winners: {name: matches_winners_work_orders, arguments: {feed: "work_orders"}}
      - tieout.held_stays_out: {name: held_stays_out_work_orders, arguments: {feed: "work_orders"}}
      - tieout.facts_point_at_versions: {name: facts_point_at_versions_work_orders, arguments: {feed: "work_orders"}}
