tests += {
  'executor': {'sources': files('executor.c')},
  'feed': {'sources': files('feed.c')},
  'given': {'sources': files('given.c')},
}
