path: soc-sign-bitcoinalpha.csv
credit: Bitcoin Alpha trust network (Kumar et al. 2016, SNAP).
