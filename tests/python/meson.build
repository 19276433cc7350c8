python_tests += {'python': files('client.py')}
