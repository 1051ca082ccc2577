# The real history's own sequence of operations, so nodes and links match exactly.
outer: replay
