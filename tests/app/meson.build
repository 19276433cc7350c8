tests += {'cli': {'sources': files('cli.c')}}
tests += {'out-of-memory': {'sources': files('out-of-memory.c', '../../app/out-of-memory.c')}}
