tests += {'control': {'sources': files('control.c', '../harness.c')}}
