tests += {
  'dim': {'sources': files('dim.c')},
  'graph': {'sources': files('graph.c')},
}
