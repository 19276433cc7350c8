tests += {
  'executor': {'sources': files('executor.c')},
  'validity': {'sources': files('validity.c')},
  'feed': {'sources': files('feed.c')},
  'given': {'sources': files('given.c')},
}
