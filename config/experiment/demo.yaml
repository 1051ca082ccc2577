description: Which rule grew a student messaging network, and a citation network?
datasets: [collegemsg, pubmed]
models: [pfp, mixture, fitness, searched]
