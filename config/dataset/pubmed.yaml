package: networkx-temporal
path: networkx_temporal/generators/datasets/pubmed/pubmed-edges.csv.gz
credit: The PubMed citation network (Namata et al. 2012), from the networkx-temporal package.
directed: true # from the citing paper to the cited one
