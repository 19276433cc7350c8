python_tests += {'manual': files('commands.py')}
