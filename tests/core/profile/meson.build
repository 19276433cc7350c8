tests += {
  'profile': {'sources': files('profile.c')},
  'runtime-profile': {'sources': files('runtime.c')},
}
