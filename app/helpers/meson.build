helpers = []
