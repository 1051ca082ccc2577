path: ia-enron-employees.edges
credit: Enron mail (Network Repository).
