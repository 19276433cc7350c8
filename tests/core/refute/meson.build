tests += {'refute': {'sources': files('refute.c')}}
