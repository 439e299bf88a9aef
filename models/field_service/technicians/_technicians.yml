models:
  - name: landed_technicians
    description: "The deliveries that this build works on, as text. One row per record."

  - name: outcomes_technicians
    description: "The landed records, typed, each with one outcome. A snapshot's unchanged keys are left out."

  - name: judged_technicians
    description: "Each delivery's verdict, with what every guard found."

  - name: records_technicians
    description: "The evidence: the records of every accepted delivery. For snapshots, only what changed."

  - name: stg_technicians
    description: "The clean, deduplicated records that this build publishes."

  - name: rejected_technicians
    description: "Every rejected record of the ok deliveries, as it was sent, and why it was refused."

  - name: held_technicians
    description: "Records dated after their delivery that still wait for their time."

  - name: audit_technicians
    description: "Every record of the ok deliveries, with its file, line and outcome."
    data_tests:
      - tieout.records_accounted_for: {name: records_accounted_for_technicians, arguments: {feed: "technicians"}}

  - name: dim_technicians
    description: "One row per version of a key, in force from effective_from until before effective_to."
    data_tests:
      - tieout.control_total: {name: control_total_technicians, arguments: {feed: "technicians"}}
      - tieout.no_duplicate_keys: {name: no_duplicate_keys_technicians, arguments: {feed: "technicians"}}
      - tieout.keys_agree: {name: keys_agree_technicians, arguments: {feed: "technicians"}}
      - tieout.matches_winners: {name: matches_winners_technicians, arguments: {feed: "technicians"}}
      - tieout.held_stays_out: {name: held_stays_out_technicians, arguments: {feed: "technicians"}}
      - tieout.one_current_version: {name: one_current_version_technicians, arguments: {feed: "technicians"}}
      - tieout.no_overlapping_versions: {name: no_overlapping_versions_technicians, arguments: {feed: "technicians"}}
