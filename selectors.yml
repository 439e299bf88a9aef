selectors:
  - name: scheduled_load
    description: For `tieout run`. Every feed, what is built on it, what those need, and their data tests.
    definition:
      union:
        - {method: fqn, value: tieout_feeds, childrens_parents: true}
        - exclude:
            - {method: resource_type, value: unit_test}

  - name: monthly_audit
    description: For `dbt test`, which reads whole tables. Every test from the feeds onwards.
    definition: {method: fqn, value: tieout_feeds, children: true}
