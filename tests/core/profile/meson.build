tests += {
  'effects': {'sources': files('effects.c')},
  'profile': {'sources': files('profile.c')},
  'runtime-profile': {'sources': files('runtime.c')},
}
