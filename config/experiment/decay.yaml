description: Does a network keep its degree distribution while its links are replaced?
evolution: decay
