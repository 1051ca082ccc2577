path: ieee-vis-papers.csv
credit: IEEE VIS papers 1990-2015 (vispubdata, Isenberg et al.).
read:
  kind: groups
  columns: {members: Deduped author names, time: Year}
