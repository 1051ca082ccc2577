# The FETA paper's outer model: the numbers of links are drawn from their observed distributions.
outer: empirical
