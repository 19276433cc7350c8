tests += {'report': {'sources': files('report.c')}}
