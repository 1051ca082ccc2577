# Replace the links of each dataset's final network, and keep its degree distribution.
deletion: matching
