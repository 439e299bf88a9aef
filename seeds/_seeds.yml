seeds:
  - name: work_orders_fixture
    description: Six synthetic work order records. One is superseded and two break a rule.
  - name: technicians_fixture
    description: Synthetic regions of three technicians. T-07 moves from North to South.
