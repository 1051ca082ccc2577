# The FETA paper's components, with fitted weights. pfp covers degree, at delta 0.
formula: random + pfp + singleton + doubleton + triangle
# Where links have a direction, a source is chosen by the links that it has made, and a target by those that it has drawn.
if_directed:
  new: random + in_pfp + out_degree + singleton + triangle
  new.in: random + out_pfp + in_degree
  inner:
    first: random + out_pfp + in_degree
    second: random + in_pfp + out_degree + reciprocal + triangle
