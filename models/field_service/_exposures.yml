exposures:
  - name: margin_review
    label: Margin review
    type: analysis
    description: The example's use of the mart, a monthly look at revenue and margin by region.
    owner: {name: Finance}
    depends_on:
      - ref('revenue_by_month_and_region')

  - name: load_report
    label: Load report
    type: dashboard
    description: The page that `tieout report` writes, on the state of the books.
    owner: {name: On call}
    depends_on:
      - ref('audit_technicians')
      - ref('rejected_technicians')
      - ref('held_technicians')
      - ref('audit_work_orders')
      - ref('rejected_work_orders')
      - ref('held_work_orders')
      - ref('tieout_load_log')
      - ref('tieout_load_totals')
      - ref('tieout_publish_log')
      - ref('tieout_open_items')
