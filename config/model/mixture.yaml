# The FETA paper's components, with fitted weights. pfp covers degree, at delta 0.
formula: random + pfp + singleton + doubleton + triangle
