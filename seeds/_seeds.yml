seeds:
  - name: work_orders_fixture
    description: >
      Six synthetic work order records. One is superseded and two break a rule.
      The source feeds.work_orders describes the columns.
    config: {docs: {node_color: "#8c6239"}}
  - name: technicians_fixture
    description: >
      Synthetic regions of three technicians. T-07 moves from North to South.
      The source feeds.technicians describes the columns.
    config: {docs: {node_color: "#8c6239"}}
