tests += {'report': {'sources': files('report.c')}}
tests += {'report-pictures': {'sources': files('pictures.c')}}
