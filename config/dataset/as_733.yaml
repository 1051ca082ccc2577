path: as-733
credit: Daily AS snapshots (University of Oregon Route Views, SNAP).
expects: A folder of SNAP's as-733 files, such as as19971108.txt.
read: {kind: snapshots} # cumulative; `removals: true` also records the links that vanish
