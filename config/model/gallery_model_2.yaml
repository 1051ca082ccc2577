# The FETA paper, section 3.4.
new: pfp(-1.8)
inner: pfp(0.015)
