tests += {
  'executor': {'sources': files('executor.c')},
  'validity': {'sources': files('validity.c')},
  'obstacles': {'sources': files('obstacles.c')},
  'feed': {'sources': files('feed.c')},
  'given': {'sources': files('given.c')},
}
