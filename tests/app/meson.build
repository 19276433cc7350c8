tests += {'cli': {'sources': files('cli.c')}}
